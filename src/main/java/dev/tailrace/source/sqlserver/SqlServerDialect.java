package dev.tailrace.source.sqlserver;

import dev.tailrace.change.TableName;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.Line;
import io.vertx.mutiny.sqlclient.Row;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/// SQL Server's catalog and SQL. It needs no change data capture, so diffs and polls use it too.
record SqlServerDialect(Line line) implements Dialect {
  private static final String ENTRIES =
      """
      SELECT SCHEMA_NAME(o.schema_id), o.name, IIF(o.type = 'V', 1, 0), ISNULL(t.is_tracked_by_cdc, 0)
      FROM sys.objects o LEFT JOIN sys.tables t ON t.object_id = o.object_id
      WHERE o.type IN ('U', 'V') AND o.is_ms_shipped = 0 AND SCHEMA_NAME(o.schema_id) <> 'cdc'
        AND HAS_PERMS_BY_NAME(QUOTENAME(SCHEMA_NAME(o.schema_id)) + '.' + QUOTENAME(o.name), 'OBJECT', 'SELECT') = 1
      ORDER BY 1, 2\
      """;

  /// `c` is the column that is read, and `s` the table's own. Numbers above 255 are aliases, but
  /// for CLR types, which all have the system type 240.
  private static final String FIELDS =
      """
      SELECT c.name,
        ISNULL(TYPE_NAME(IIF(c.system_type_id = 240 OR c.user_type_id <= 255, c.user_type_id, c.system_type_id)), N'clr'),
        CONVERT(int, c.max_length), CONVERT(int, c.precision), CONVERT(int, c.scale), s.collation_name,
        CONVERT(int, ISNULL(k.key_ordinal, 0)),
        IIF(%s OR s.encryption_type IS NOT NULL
          OR s.is_masked = 1 AND HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 0, 0, 1),
        s.name, (SELECT COUNT(*) FROM sys.index_columns a WHERE a.object_id = i.object_id AND a.index_id = i.index_id AND a.key_ordinal > 0),
        ISNULL(s.is_nullable, 1)
      FROM %s
      LEFT JOIN sys.indexes i ON i.object_id = s.object_id AND i.is_primary_key = 1
      LEFT JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.column_id = s.column_id
      WHERE %s\
      """;

  private static final String OF_TABLE =
      "sys.columns c JOIN sys.columns s ON s.object_id = c.object_id AND s.column_id = c.column_id";

  private static final String OF_INSTANCE =
      """
      cdc.change_tables t JOIN cdc.captured_columns cc ON cc.object_id = t.object_id
      JOIN sys.columns c ON c.object_id = t.object_id AND c.name = cc.column_name COLLATE DATABASE_DEFAULT
      LEFT JOIN sys.columns s ON s.object_id = t.source_object_id AND s.column_id = cc.column_id\
      """;

  static Entry entry(TableName name, boolean view, boolean tracked) {
    return new Entry(
        name,
        view,
        view || tracked
            ? null
            : "does not have change data capture enabled\nRun " + Transact.enable(name, null));
  }

  @Override
  public List<Entry> entries() {
    return line.rows(ENTRIES).stream()
        .map(row ->
            entry(
                new TableName(row.getString(0), row.getString(1)),
                row.getInteger(2) == 1,
                row.getBoolean(3)))
        .toList();
  }

  @Override
  public String defaultSchema() {
    return line.row("SELECT ISNULL(SCHEMA_NAME(), N'dbo')").getString(0);
  }

  @Override
  public Optional<Table> describe(TableName name) {
    return layout(
            name,
            FIELDS.formatted(
                "1 = 0",
                OF_TABLE,
                "c.object_id = " + Transact.objectId(name) + " ORDER BY c.column_id"))
        .map(this::table);
  }

  /// The captured columns, in the order of the update mask. A computed one is always null there.
  Optional<Layout> layout(Instance instance) {
    return layout(
        instance.table(),
        FIELDS.formatted(
            "cc.is_computed = 1",
            OF_INSTANCE,
            "t.capture_instance = "
                + Transact.text(instance.name())
                + " ORDER BY cc.column_ordinal"));
  }

  Table table(Layout layout) {
    TableName name = layout.schema().name();
    Row traits =
        line.row(
            """
            SELECT (SELECT ISNULL(SUM(p.rows), 0) FROM sys.partitions p WHERE p.object_id = %1$s AND p.index_id < 2),
              (SELECT COUNT(*) FROM sys.security_predicates f JOIN sys.security_policies p ON p.object_id = f.object_id
                WHERE f.target_object_id = %1$s AND f.predicate_type = 0 AND p.is_enabled = 1)\
            """
                .formatted(Transact.objectId(name)));
    return new Table(
        layout.schema(),
        Transact.quote(name),
        layout.inTable(),
        traits.getLong(0),
        traits.getInteger(1) > 0);
  }

  @Override
  public void begin() {
    line.rows("SET TRANSACTION ISOLATION LEVEL SNAPSHOT; BEGIN TRANSACTION");
  }

  @Override
  public void end() {
    line.rows("IF @@TRANCOUNT > 0 ROLLBACK; SET TRANSACTION ISOLATION LEVEL READ COMMITTED");
  }

  @Override
  public String select(String columns, String rest, long limit) {
    return "SELECT " + (limit > 0 ? "TOP (" + limit + ") " : "") + columns + " " + rest;
  }

  private Optional<Layout> layout(TableName name, String query) {
    List<Row> rows = line.rows(query);
    List<Field> fields =
        rows.stream()
            .map(row ->
                new Field(
                    row.getString(0),
                    SqlServerTypes.name(
                        row.getString(1), row.getInteger(2), row.getInteger(3), row.getInteger(4)),
                    row.getString(5),
                    row.getInteger(6),
                    row.getInteger(7) == 1,
                    row.getBoolean(10),
                    row.getString(8)))
            .toList();
    return rows.stream()
        .map(row -> row.getInteger(9))
        .max(Comparator.naturalOrder())
        .map(keySize -> Layout.of(name, fields, keySize));
  }
}
