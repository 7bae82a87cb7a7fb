package dev.tailrace.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Column;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.TextConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/// Finds tables and views by name, as the role's own `search_path` does.
final class TableLookup {
  /// @param lockable false for a materialized view and a foreign table, which LOCK refuses
  record Found(long id, TableName name, boolean lockable) {}

  private static final String ALL =
      """
      SELECT c.oid::bigint, nspname::text, relname::text, relkind IN ('r', 'p', 'v')
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND relpersistence <> 't'
      """;

  private static final String COLUMNS =
      """
      SELECT attname::text, atttypid::bigint, atttypmod, attnum::int,
             (SELECT n::int FROM pg_index, unnest(indkey) WITH ORDINALITY k (number, n)
              WHERE indrelid = attrelid AND indisprimary AND number = attnum AND n <= indnkeyatts)
      FROM pg_attribute WHERE attrelid = $1::bigint::oid AND attnum > 0 AND NOT attisdropped
      ORDER BY attnum
      """;

  private final Database database;
  private final String searchPath;

  TableLookup(Database database) {
    this.database = database;
    try (var role = TextConnection.openAsRole(database)) {
      String schemas =
          requireNonNull(
              role.rows(
                      "SELECT pg_catalog.concat_ws(', ', 'pg_catalog', pg_catalog.string_agg(pg_catalog.quote_ident(name), ', ')) FROM pg_catalog.unnest(pg_catalog.current_schemas(false)) name")
                  .getFirst()
                  .getFirst());
      this.searchPath = "SET LOCAL search_path = " + schemas + ";";
    }
  }

  /// The statement after which names mean what they mean to the role.
  String searchPath() {
    return searchPath;
  }

  List<Found> all() {
    return find(
        " AND relkind <> 'f' AND NOT relispartition AND nspname NOT IN ('pg_catalog', 'information_schema')");
  }

  Found named(String name) {
    var ids = new ArrayList<Long>();
    database.inTransaction(sql -> {
      sql.script(searchPath);
      String query =
          "SELECT coalesce(to_regclass(%s)::oid, 0)::bigint".formatted(Sql.literal(name));
      if (sql.mistakeIn(query).orElse(null) instanceof String mistake) {
        throw database
            .errors()
            .invalid(
                "cannot look up " + name + ": " + mistake,
                "Name a table as SQL does: sales.orders.");
      }
      ids.add(sql.row(query).getLong(0));
    });
    return find(" AND c.oid = " + ids.getFirst()).stream()
        .findFirst()
        .orElseThrow(() ->
            database
                .errors()
                .invalid(
                    "there is no table or view " + name,
                    "Name it as SQL does, with capitals in double quotes: sales.\"Orders\"."));
  }

  TableSchema schemaOf(Found table) {
    var rows = database.sql().list(COLUMNS, row -> row, table.id());
    List<Relation.Attribute> attributes =
        rows.stream()
            .map(row ->
                new Relation.Attribute(
                    row.getString(0),
                    false,
                    new Relation.TypeId(row.getLong(1), row.getInteger(2))))
            .toList();
    var types =
        database
            .errors()
            .await(
                SchemaLookup.types(
                    database.sql(),
                    Set.of(new Relation(table.id(), table.name(), false, attributes))));
    var columns = new ArrayList<Column>();
    var key = new TreeMap<Integer, Integer>();
    for (int at = 0; at < rows.size(); at++) {
      SchemaLookup.Known type = requireNonNull(types.get(attributes.get(at).type()));
      columns.add(
          new Column(
              attributes.get(at).name(),
              type.name(),
              type.codec(),
              rows.get(at).getInteger(3),
              true,
              null,
              false));
      if (rows.get(at).getInteger(4) instanceof Integer place) {
        key.put(place, at);
      }
    }
    return new TableSchema(table.id(), table.name(), columns, List.copyOf(key.values()));
  }

  private List<Found> find(String condition) {
    return database
        .sql()
        .list(
            ALL + condition,
            row ->
                new Found(
                    row.getLong(0),
                    new TableName(row.getString(1), row.getString(2)),
                    row.getBoolean(3)));
  }
}
