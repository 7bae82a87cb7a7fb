package dev.tailrace.importer;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.importer.Remark.Kind;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;

/// Column lists and masks, as `table-options`.
///
/// Debezium matches a column in any letter case, and Tailrace exactly. Nothing is therefore put
/// under `may-be-missing`, where a name in the wrong case would hide nothing and stop nothing.
final class ColumnLists {
  private static final String INCLUDED = "column.include.list";

  private final Ledger ledger;
  private final List<Tables> tables;
  private final Draft draft;
  private final Set<List<String>> hidden = new HashSet<>();

  ColumnLists(Ledger ledger, List<Tables> tables, Draft draft) {
    this.ledger = ledger;
    this.tables = tables;
    this.draft = draft;
  }

  /// The strictest come first, since a column takes only one of them.
  void carry() {
    if (ledger.has(INCLUDED)) {
      include(NameLists.shown(ledger, INCLUDED, 3));
    }
    hide("column.exclude.list", (entry, column) -> entry.withArrayProperty("exclude").add(column));
    for (String key : ledger.open("column\\.(mask\\.with|truncate\\.to)\\.\\d+\\.chars")) {
      hide(
          key,
          (entry, column) -> {
            entry.withObjectProperty("mask").put(column, "redact");
            ledger.remark(Kind.CHANGED, key, "The whole value is sent as REDACTED.");
          });
    }
    for (String key : ledger.open("column\\.mask\\.hash\\..+\\.with\\.salt\\..+")) {
      hide(
          key,
          (entry, column) -> {
            entry.withObjectProperty("mask").putObject(column).put("hash", "mask");
            draft
                .credential("mask")
                .put("secret", ledger.variable("MASK_KEY", "a long random key for hashes"));
            ledger.remark(
                Kind.CHANGED,
                key,
                "The hash is HMAC-SHA256 under MASK_KEY, so new hashes do not equal old ones.");
          });
    }
  }

  private void hide(String key, BiConsumer<ObjectNode, String> option) {
    for (List<String> name : NameLists.hidden(ledger, key, 3)) {
      Tables owner = Tables.of(name);
      String column = name.getLast();
      if (tables.stream().noneMatch(owner::overlaps)) {
        ledger.remark(Kind.NOT_NEEDED, key, owner + " is not among the group's tables.");
      } else if (column.contains("*")) {
        ledger.remark(
            Kind.UNRESOLVED,
            key,
            "It may match the columns %s of %s. Name each of them in table-options."
                .formatted(column, owner));
      } else if (hidden.add(List.of(owner.toString(), column))) {
        option.accept(entry(owner), column);
        ledger.remark(
            Kind.ASSUMED,
            key,
            "It names no column of a key. Tailrace would hide that in the record's key too.");
        if (owner.hasWildcard()) {
          ledger.remark(
              Kind.CHANGED,
              key,
              "The group stops at a table in %s that has no column %s. Check its letter case, then add it to may-be-missing."
                  .formatted(owner, column));
        }
      }
    }
  }

  /// Debezium's list is for all tables: one that it does not name sends no column.
  private void include(List<List<String>> names) {
    for (Tables each : tables) {
      List<List<String>> own =
          names.stream().filter(name -> Tables.of(name).overlaps(each)).toList();
      if (own.stream()
          .anyMatch(name -> name.getLast().equals("*") && Tables.of(name).covers(each))) {
        continue;
      }
      if (own.isEmpty()
          || own.stream()
              .anyMatch(name -> name.getLast().contains("*") || !Tables.of(name).covers(each))) {
        ledger.remark(
            Kind.UNRESOLVED,
            INCLUDED,
            "It gives no one list of columns for %s. Give each table an include in table-options."
                .formatted(each));
      } else {
        own.stream()
            .map(List::getLast)
            .distinct()
            .forEach(entry(each).withArrayProperty("include")::add);
        ledger.remark(
            Kind.CHANGED,
            INCLUDED,
            "A row also keeps the columns of its key, which Debezium sent only as the record's key.");
      }
    }
  }

  private ObjectNode entry(Tables owner) {
    return draft.group().withObjectProperty("table-options").withObjectProperty(owner.toString());
  }
}
