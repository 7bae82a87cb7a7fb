package dev.tailrace.source.sqlserver;

import dev.tailrace.change.TableName;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.RowText;
import io.opentelemetry.api.trace.Span;
import io.vertx.mutiny.sqlclient.Row;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Queries the schema `cdc`. It reads the change tables and not their functions, which omit
/// `__$command_id`.
final class CdcSchema implements ChangeTables {
  private static final int PAGE_ROWS = 5000;

  /// About what a row's objects take.
  private static final int ROW_BYTES = 300;

  private static final String ORDER =
      "[__$start_lsn], [__$command_id], [__$seqval], [__$operation]";

  /// How many columns come before the captured ones.
  private static final int METADATA = 6;

  /// Each query has its own LSNs, and would fill the server's cache with plans that are used once.
  private static final String UNCACHED = " OPTION (RECOMPILE)";

  private static final String INSTANCES =
      """
      SELECT t.capture_instance, SCHEMA_NAME(s.schema_id), s.name,
        CONCAT(t.object_id, N'@', CONVERT(nvarchar(23), t.create_date, 126)),
        CONCAT(CONVERT(nvarchar(23), c.modify_date, 126), N' ', CONVERT(nvarchar(23), s.modify_date, 126)), t.start_lsn
      FROM cdc.change_tables t JOIN sys.objects c ON c.object_id = t.object_id JOIN sys.objects s ON s.object_id = t.source_object_id
      WHERE t.start_lsn IS NOT NULL ORDER BY t.create_date, t.object_id\
      """;

  private static final String ACTIVITY =
      """
      SELECT GETDATE(),
        (SELECT TOP (1) IIF(tran_id = 0x00, NULL, tran_end_time) FROM cdc.lsn_time_mapping ORDER BY start_lsn DESC),
        MAX(ISNULL(end_time, GETDATE())),
        MAX(IIF(empty_scan_count > 0 AND tran_count = 0 AND end_time >= start_time, start_time, NULL)),
        MAX(IIF(empty_scan_count > 0 AND tran_count = 0, end_time, NULL))
      FROM sys.dm_cdc_log_scan_sessions WHERE session_id > 0 AND error_count = 0\
      """;

  private record Known(String identity, String version, Layout layout) {}

  private final Line line;
  private final Map<String, Known> layouts = new ConcurrentHashMap<>();
  private volatile @Nullable String zonedTime;

  CdcSchema(Line line) {
    this.line = line;
  }

  @Override
  public Line line() {
    return line;
  }

  @Override
  public List<Commit> commitsAfter(Lsn lsn, int limit) {
    return commits(limit, "WHERE start_lsn > " + lsn.literal() + " ORDER BY start_lsn");
  }

  @Override
  public Optional<Commit> commitAt(Lsn lsn) {
    return commits(1, "WHERE start_lsn = " + lsn.literal()).stream().findAny();
  }

  @Override
  public Optional<Commit> lastCommit() {
    return commits(1, "ORDER BY start_lsn DESC").stream().findAny();
  }

  @Override
  public long count(Lsn after, Lsn last) {
    return line.row(
            "SELECT COUNT_BIG(*) FROM cdc.lsn_time_mapping WHERE IIF(tran_id = 0x00, 1, 0) = 0 AND start_lsn > "
                + after.literal()
                + " AND start_lsn <= "
                + last.literal()
                + UNCACHED)
        .getLong(0);
  }

  @Override
  public List<Instance> instances() {
    return line.rows(INSTANCES).stream()
        .map(row ->
            new Instance(
                row.getString(0),
                new TableName(row.getString(1), row.getString(2)),
                row.getString(3),
                row.getString(4),
                lsn(row, 5)))
        .toList();
  }

  @Override
  public Layout layout(Instance instance) {
    if (layouts.get(instance.name()) instanceof Known known
        && known.identity().equals(instance.identity())
        && known.version().equals(instance.version())) {
      return known.layout();
    }
    Layout layout =
        new SqlServerDialect(line)
            .layout(instance)
            .orElseThrow(() ->
                line.passing(
                    "the capture instance " + instance.name() + " has just been disabled"));
    layouts.put(instance.name(), new Known(instance.identity(), instance.version(), layout));
    return layout;
  }

  @Override
  public ChangeTables.Page changes(Instance instance, Span span, long bytes) {
    Layout layout = layout(instance);
    List<Dialect.Selected> columns = layout.inChangeTable();
    String size =
        layout.fields().stream()
            .map(field -> " + ISNULL(DATALENGTH(" + Transact.quote(field.name()) + "), 0)")
            .collect(
                Collectors.joining(
                    "", "CONVERT(bigint, " + (ROW_BYTES + 8 * columns.size()) + ")", ""));
    String expressions =
        columns.stream().map(Dialect.Selected::expression).collect(Collectors.joining(", "));
    List<Row> rows =
        line.rows(
            String.format(
                    Locale.ROOT,
                    """
                    SELECT %1$s, [__$update_mask], [__$sum], %2$s
                    FROM (SELECT TOP (%3$d) *, %4$s AS [__$size], SUM(%4$s) OVER (ORDER BY %1$s ROWS UNBOUNDED PRECEDING) AS [__$sum]
                      FROM cdc.%5$s WHERE %6$s ORDER BY %1$s) c
                    WHERE [__$sum] - [__$size] < %7$d ORDER BY %1$s\
                    """,
                    ORDER,
                    expressions,
                    PAGE_ROWS,
                    size,
                    Transact.quote(instance.name() + "_CT"),
                    condition(span),
                    bytes)
                + UNCACHED);
    return new ChangeTables.Page(
        rows.stream().map(row -> changeRow(instance, columns, row)).toList(),
        rows.size() == PAGE_ROWS
            || (!rows.isEmpty() && rows.getLast().getLong(METADATA - 1) >= bytes));
  }

  @Override
  public Activity activity() {
    Row row = line.row(ACTIVITY);
    return new Activity(
        millis(row, 0), millis(row, 1), millis(row, 2), millis(row, 3), millis(row, 4));
  }

  private static String condition(Span span) {
    return switch (span) {
      case Span.Between(Lsn first, Lsn end) ->
          "[__$start_lsn] >= %s AND [__$start_lsn] < %s".formatted(first.literal(), end.literal());
      case Span.RestOf(ChangeRow row) ->
          "[__$start_lsn] = %1$s AND [__$command_id] >= %2$s AND ([__$command_id] > %2$s OR [__$seqval] > %3$s OR [__$seqval] = %3$s AND [__$operation] > %4$s)"
              .formatted(
                  row.commit().literal(), row.command(), row.sequence().literal(), row.operation());
    };
  }

  private ChangeRow changeRow(Instance instance, List<Dialect.Selected> columns, Row row) {
    if (row.getValue(1) == null) {
      throw line.invalid(
          "a change to " + instance.table() + " has no __$command_id, so its order is not known",
          "Run EXEC sys.sp_cdc_vupgrade; and then tailrace recover with --resnapshot.");
    }
    byte[] mask = row.getValue(4) instanceof Object bits ? Transact.bytes(bits) : new byte[0];
    return new ChangeRow(
        lsn(row, 0),
        row.getInteger(1),
        lsn(row, 2),
        row.getInteger(3),
        mask,
        RowText.row(columns, at -> row.getValue(METADATA + at)));
  }

  private List<Commit> commits(int limit, String rest) {
    return line
        .rows(
            String.format(
                    Locale.ROOT,
                    """
                    SELECT TOP (%d) start_lsn, CONVERT(nvarchar(23), tran_end_time, 126),
                      DATEDIFF_BIG(MILLISECOND, '19700101', CONVERT(datetime2(3), tran_end_time)), DATEPART(TZOFFSET, %s), IIF(tran_id = 0x00, 1, 0)
                    FROM cdc.lsn_time_mapping %s\
                    """,
                    limit,
                    zonedTime(),
                    rest)
                + UNCACHED)
        .stream()
        .map(row ->
            new Commit(
                lsn(row, 0),
                row.getString(1),
                1000 * (row.getLong(2) - 60_000L * row.getInteger(3)),
                row.getInteger(4) == 1))
        .toList();
  }

  /// Commit times are local. A server that cannot name its zone tells only its present offset.
  private String zonedTime() {
    if (zonedTime instanceof String known) {
      return known;
    }
    List<Row> zone =
        Settings.of(line).namesItsZone()
            ? line.rows(
                "SELECT name FROM sys.time_zone_info WHERE name = CURRENT_TIMEZONE_ID() COLLATE DATABASE_DEFAULT")
            : List.of();
    String expression =
        zone.isEmpty()
            ? "SYSDATETIMEOFFSET()"
            : "tran_end_time AT TIME ZONE " + Transact.text(zone.getFirst().getString(0));
    zonedTime = expression;
    return expression;
  }

  private static Lsn lsn(Row row, int at) {
    return Lsn.of(Transact.bytes(row.getValue(at)));
  }

  private static long millis(Row row, int at) {
    return row.getValue(at) instanceof LocalDateTime time
        ? time.toInstant(ZoneOffset.UTC).toEpochMilli()
        : 0;
  }
}
