package dev.tailrace.importer;

import dev.tailrace.importer.Remark.Kind;
import java.util.ArrayList;
import java.util.List;

/// The lists of tables and schemas, as one list of what is left. A group has no exclusions.
final class TableLists {
  private static final String INCLUDED = "table.include.list";

  private TableLists() {}

  static List<Tables> read(Ledger ledger, Engine engine) {
    List<Tables> tables =
        ledger.has(INCLUDED)
            ? NameLists.shown(ledger, INCLUDED, 2).stream().map(Tables::of).toList()
            : List.of(new Tables("*", "*"));
    tables = within(ledger, engine.container + ".include.list", tables);
    tables = without(ledger, engine.container + ".exclude.list", 1, tables);
    tables = without(ledger, "table.exclude.list", 2, tables);
    if (tables.isEmpty()) {
      ledger.remark(Kind.UNRESOLVED, INCLUDED, "The lists leave no table. Name some under tables.");
    }
    if (engine == Engine.MYSQL && tables.contains(new Tables("*", "*"))) {
      ledger.remark(
          Kind.UNRESOLVED,
          "database.include.list",
          "Debezium leaves the server's own databases out. Name yours under tables, in place of *.*.");
    }
    return tables.stream().distinct().toList();
  }

  private static List<Tables> within(Ledger ledger, String key, List<Tables> tables) {
    if (!ledger.has(key)) {
      return tables;
    }
    var kept = new ArrayList<Tables>();
    for (List<String> name : NameLists.shown(ledger, key, 1)) {
      Tables schema = Tables.of(List.of(name.getFirst(), "*"));
      for (Tables each : tables) {
        if (schema.covers(each)) {
          kept.add(each);
        } else if (Tables.covers(each.schema(), schema.schema())) {
          kept.add(new Tables(schema.schema(), each.table()));
        } else if (schema.overlaps(each)) {
          ledger.remark(
              Kind.UNRESOLVED,
              key,
              "Name the tables that match both %s and %s.".formatted(schema, each));
        }
      }
    }
    return kept;
  }

  private static List<Tables> without(Ledger ledger, String key, int parts, List<Tables> tables) {
    var kept = new ArrayList<>(tables);
    for (List<String> name : NameLists.hidden(ledger, key, parts)) {
      Tables excluded = Tables.of(parts == 1 ? List.of(name.getFirst(), "*") : name);
      if (kept.removeIf(excluded::covers)) {
        ledger.remark(
            Kind.CHANGED, key, "What %s matches was taken out of tables.".formatted(excluded));
      }
      if (kept.stream().anyMatch(excluded::overlaps)) {
        ledger.remark(
            Kind.UNRESOLVED,
            key,
            "A group cannot exclude %s. Under tables, name only those to send."
                .formatted(excluded));
      }
    }
    return kept;
  }
}
