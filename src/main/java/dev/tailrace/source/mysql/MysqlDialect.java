package dev.tailrace.source.mysql;

import dev.tailrace.change.Column;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.Line;
import io.vertx.mutiny.sqlclient.Row;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// What `information_schema` says, and how tables are read.
final class MysqlDialect implements Dialect, TransactionDecoder.Catalog {
  private static final String USERS_OWN =
      "NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema')";

  private static final Pattern CASCADE =
      Pattern.compile(
          "(?m)^  CONSTRAINT `(.*)` FOREIGN KEY .* ON (?:DELETE|UPDATE) (?:CASCADE|SET NULL|SET DEFAULT)[A-Z ]*,?$");

  private final Line line;
  private final String database;
  private final Map<String, Text> charsets = new ConcurrentHashMap<>();
  private final Map<Integer, Text> byCollation = new ConcurrentHashMap<>();
  private volatile @Nullable Boolean mariaDb;

  MysqlDialect(Line line, String database) {
    this.line = line;
    this.database = database;
  }

  @Override
  public Line line() {
    return line;
  }

  @Override
  public String defaultSchema() {
    return database;
  }

  @Override
  public boolean isMariaDb() {
    if (mariaDb == null) {
      mariaDb = new MysqlServer(line).isMariaDb();
    }
    return mariaDb;
  }

  @Override
  public boolean ignoresCase() {
    return line.row("SELECT CAST(@@lower_case_table_names AS SIGNED)").getLong(0) != 0;
  }

  @Override
  public List<Entry> entries() {
    return line
        .rows(
            "SELECT %s, %s, %s FROM information_schema.tables WHERE table_schema %s AND table_type NOT IN ('SEQUENCE', 'TEMPORARY')"
                .formatted(text("table_schema"), text("table_name"), text("table_type"), USERS_OWN))
        .stream()
        .map(row ->
            new Entry(
                nameIn(row),
                row.getString(2).equals("VIEW"),
                row.getString(2).equals("SYSTEM VERSIONED")
                    ? "is system-versioned, so its log has its history in place of its deletes\nPoll it instead."
                    : null))
        .toList();
  }

  @Override
  public Optional<Table> describe(TableName name) {
    List<Row> rows =
        line.rows(
            """
            SELECT %s, %s, %s, %s, is_nullable = 'NO', column_key = 'PRI',
              CAST(coalesce(datetime_precision, numeric_precision, character_maximum_length, 0) AS SIGNED), CAST(numeric_scale AS SIGNED)
            FROM information_schema.columns WHERE %s ORDER BY ordinal_position
            """
                .formatted(
                    text("column_name"),
                    text("data_type"),
                    text("column_type"),
                    text("character_set_name"),
                    is("table_schema", name)));
    if (rows.isEmpty()) {
      return Optional.empty();
    }
    Set<String> json = jsonColumns(name);
    var columns = new ArrayList<Column>();
    var selected = new ArrayList<Selected>();
    var keyed = new HashSet<String>();
    for (Row row : rows) {
      String column = row.getString(0);
      String type =
          json.contains(column) && row.getString(1).equals("longtext") ? "json" : typeOf(row);
      columns.add(
          new Column(column, type, MysqlTypes.codec(type), 0, true, null, row.getInteger(4) == 1));
      selected.add(
          MysqlTypes.selected(
              column,
              type,
              row.getString(3) instanceof String charset ? charset(charset) : Text.BINARY));
      if (row.getInteger(5) == 1) {
        keyed.add(column);
      }
    }
    List<String> names = columns.stream().map(Column::name).toList();
    long estimate =
        line
            .rows(
                "SELECT CAST(coalesce(table_rows, 0) AS SIGNED) FROM information_schema.tables WHERE "
                    + is("table_schema", name))
            .stream()
            .mapToLong(row -> row.getLong(0))
            .sum();
    return Optional.of(
        new Table(
            new TableSchema(
                name.id(),
                name,
                columns,
                keyOrder(name, keyed).stream().map(names::indexOf).toList()),
            quoted(name),
            selected,
            estimate,
            false));
  }

  @Override
  public Map<String, String> disguised(TableName table) {
    return !isMariaDb()
        ? Map.of()
        : describe(table).stream()
            .flatMap(found -> found.schema().columns().stream())
            .collect(Collectors.toMap(Column::name, Column::type));
  }

  @Override
  public Text charsetOf(int collation) {
    return byCollation.computeIfAbsent(
        collation,
        _ -> {
          String query =
              "SELECT "
                  + text("character_set_name")
                  + " FROM information_schema.%s WHERE id = "
                  + collation;
          // From 10.10, MariaDB has collations that serve several sets, and numbers each pair.
          List<Row> found = line.rows(query.formatted("collations"));
          return charset(
              (found.isEmpty()
                      ? line.row(query.formatted("collation_character_set_applicability"))
                      : found.getFirst())
                  .getString(0));
        });
  }

  boolean isTransactional(TableName table) {
    return !line.rows(
            "SELECT 1 FROM information_schema.tables JOIN information_schema.engines USING (engine) WHERE transactions = 'YES' AND "
                + is("table_schema", table))
        .isEmpty();
  }

  /// InnoDB carries out a foreign key's actions below the level that writes the binlog. MariaDB
  /// hides `referential_constraints` from a login that may only select.
  Map<TableName, String> cascaded(Predicate<TableName> wanted) {
    var tables = new HashMap<TableName, String>();
    for (String schema :
        entries().stream()
            .map(Entry::name)
            .filter(wanted)
            .map(TableName::schema)
            .distinct()
            .toList()) {
      line
          .rows(
              "SELECT DISTINCT %s, %s FROM information_schema.key_column_usage WHERE table_schema = %s AND referenced_table_name IS NOT NULL"
                  .formatted(
                      text("table_schema"), text("table_name"), MysqlSession.literal(schema)))
          .stream()
          .map(MysqlDialect::nameIn)
          .filter(wanted)
          .forEach(table -> {
            Matcher key =
                CASCADE.matcher(
                    line.row("SHOW CREATE TABLE " + quoted(table)).getValue(1).toString());
            if (key.find()) {
              tables.put(
                  table,
                  "the binlog omits what the foreign key " + key.group(1) + " cascades to it");
            }
          });
    }
    return tables;
  }

  private static String quoted(TableName table) {
    return MysqlSession.quote(table.schema()) + "." + MysqlSession.quote(table.table());
  }

  @Override
  public void begin() {
    line.rows("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
  }

  @Override
  public void end() {
    line.rows("ROLLBACK");
  }

  @Override
  public String select(String columns, String rest, long limit) {
    return "SELECT " + columns + " " + rest + (limit > 0 ? " LIMIT " + limit : "");
  }

  /// As [LogColumn#typeName] names it from the log.
  private static String typeOf(Row column) {
    String type = column.getString(1);
    long size = column.getLong(6);
    return switch (type) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" ->
          type + (column.getString(2).contains("unsigned") ? " unsigned" : "");
      case "decimal" -> "decimal(" + size + "," + column.getLong(7) + ")";
      case "bit", "char", "varchar", "binary", "varbinary" -> type + "(" + size + ")";
      case "time", "datetime", "timestamp" -> size == 0 ? type : type + "(" + size + ")";
      case "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection" ->
          "geometry";
      default -> type;
    };
  }

  /// With no primary key, the server takes a unique index of columns that cannot be null.
  private List<String> keyOrder(TableName table, Set<String> keyed) {
    var indexes = new LinkedHashMap<String, List<String>>();
    line.rows(
            "SELECT %s, %s FROM information_schema.statistics WHERE non_unique = 0 AND %s ORDER BY index_name <> 'PRIMARY', index_name, seq_in_index"
                .formatted(text("index_name"), text("column_name"), is("table_schema", table)))
        .forEach(row ->
            indexes
                .computeIfAbsent(row.getString(0), _ -> new ArrayList<>())
                .add(row.getString(1)));
    return indexes.values().stream()
        .filter(columns -> new HashSet<>(columns).equals(keyed))
        .findFirst()
        .orElse(List.of());
  }

  /// MariaDB's JSON is text with a check.
  private Set<String> jsonColumns(TableName table) {
    return !isMariaDb()
        ? Set.of()
        : line
            .rows(
                "SELECT %s FROM information_schema.check_constraints WHERE %s"
                    .formatted(text("check_clause"), is("constraint_schema", table)))
            .stream()
            .map(row -> row.getString(0))
            .filter(check -> check.matches("json_valid\\(`.*`\\)"))
            .map(check ->
                check.substring("json_valid(`".length(), check.length() - 2).replace("``", "`"))
            .collect(Collectors.toSet());
  }

  private Text charset(String name) {
    return charsets.computeIfAbsent(
        name,
        _ -> {
          String everyByte =
              IntStream.range(0, 256).mapToObj("%02x"::formatted).collect(Collectors.joining());
          return Text.named(
              name,
              line.row(
                      "SELECT CAST(maxlen AS SIGNED) FROM information_schema.character_sets WHERE character_set_name = "
                          + MysqlSession.literal(name))
                  .getInteger(0),
              () ->
                  line.row("SELECT CONVERT(_%s x'%s' USING utf8mb4)".formatted(name, everyByte))
                      .getString(0));
        });
  }

  private static String is(String schemaColumn, TableName table) {
    return "%s = %s AND table_name = %s"
        .formatted(
            schemaColumn,
            MysqlSession.literal(table.schema()),
            MysqlSession.literal(table.table()));
  }

  /// MySQL has some of these columns in binary collations, which the client gives as bytes.
  private static String text(String column) {
    return "CAST(" + column + " AS CHAR)";
  }

  private static TableName nameIn(Row row) {
    return new TableName(row.getString(0), row.getString(1));
  }
}
