package dev.tailrace.source.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.ServerError;
import dev.tailrace.source.TableReader;
import java.io.ByteArrayOutputStream;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A cursor in a transaction that has locked its table. The cursor is declared where the key's
/// operators and the user's names can be found, and fetched under the log's own `search_path`, on
/// which the text of a `regclass` depends.
final class PostgresScan implements TableReader.Scan {
  /// The server keeps all that one FETCH gives before it sends any.
  private static final int FETCH_ROWS = 10_000;

  private final QueryConnection connection;
  private final ScanTarget target;
  private final TableSchema schema;
  private final Visibility visibility;
  private final Function<ServerError, Failure> explain;

  /// The quoted columns that order the rows, or empty if none can.
  private final String order;

  /// Starts each cursor, so that one from before a change of key or of its types is not used.
  private final String signature;

  private final List<Column> key;
  private final boolean first;
  private int fetched;
  private @Nullable Row last;

  PostgresScan(
      QueryConnection connection,
      ScanTarget target,
      TableSchema schema,
      Visibility visibility,
      TableReader.Range range,
      Function<ServerError, Failure> explain) {
    this.key = schema.key().stream().map(schema.columns()::get).toList();
    List<String> names = key.stream().map(Column::name).toList();
    this.connection = connection;
    this.target = target;
    this.schema = schema;
    this.visibility = visibility;
    this.explain = explain;
    this.order = target.isUnique(names) ? list(names.stream()) : "";
    this.signature = key.stream().map(column -> column.name() + " " + column.type()).toList() + " ";
    this.first = range.cursor() == null || !isChunk() || !range.cursor().startsWith(signature);
    connection.send(declaration(range));
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public long estimatedRows() {
    return target.estimatedRows();
  }

  @Override
  public boolean isChunk() {
    return !order.isEmpty();
  }

  @Override
  public boolean isFirst() {
    return first;
  }

  @Override
  public LongPredicate visibility() {
    return visibility;
  }

  @Override
  public TableReader.@Nullable Rows next() {
    if (connection.isIdle()) {
      if (isChunk() || fetched < FETCH_ROWS) {
        return null;
      }
      fetched = 0;
      connection.send(fetch().getBytes(UTF_8));
    }
    TableReader.Rows read = connection.read(schema.columns().size(), explain);
    fetched += read.rows().size();
    last = read.rows().isEmpty() ? last : read.rows().getLast();
    return connection.hasUncheckedText()
        ? new TableReader.Rows(
            read.rows().stream().map(Row::withoutInvalidText).toList(), read.bytes())
        : read;
  }

  /// The key's values as the server sent them, in hex, since they need not be UTF-8.
  @Override
  public String cursor() {
    Row row = requireNonNull(last);
    return signature
        + schema.key().stream()
            .map(column -> HexFormat.of().formatHex(row.bytesOf(column)))
            .collect(Collectors.joining(","));
  }

  /// The next script's replies come after whatever is unread, so only a scan that was read to its
  /// end leaves the connection usable.
  @Override
  public void close() {
    connection.send("ROLLBACK".getBytes(UTF_8));
  }

  private byte[] declaration(TableReader.Range range) {
    var script = new ByteArrayOutputStream();
    script.writeBytes(
        "%s DECLARE scan NO SCROLL CURSOR FOR SELECT %s FROM %s WHERE (%s\n)"
            .formatted(
                target.searchPath(range.condition() != null),
                list(target.relation().attributes().stream().map(Relation.Attribute::name)),
                target.from(),
                requireNonNullElse(range.condition(), "true"))
            .getBytes(UTF_8));
    if (!first) {
      // Both sides are cast, or a composite's literal and a domain over an enum would have no
      // operator.
      String columns =
          key.stream()
              .map(column -> TableName.quote(column.name()) + "::" + column.type())
              .collect(Collectors.joining(", "));
      script.writeBytes((" AND (" + columns + ") > (").getBytes(UTF_8));
      String[] values = requireNonNull(range.cursor()).substring(signature.length()).split(",", -1);
      for (int i = 0; i < values.length; i++) {
        script.writeBytes(
            ("'" + new String(HexFormat.of().parseHex(values[i]), ISO_8859_1).replace("'", "''"))
                .getBytes(ISO_8859_1));
        script.writeBytes(
            ("'::" + key.get(i).type() + (i + 1 < values.length ? ", " : ")")).getBytes(UTF_8));
      }
    }
    String limit = isChunk() ? " ORDER BY " + order + " LIMIT " + range.limit() : "";
    script.writeBytes((limit + "; SET LOCAL search_path = pg_catalog;" + fetch()).getBytes(UTF_8));
    return script.toByteArray();
  }

  private String fetch() {
    return "FETCH " + (isChunk() ? "ALL" : FETCH_ROWS) + " FROM scan";
  }

  private static String list(Stream<String> columns) {
    return columns.map(TableName::quote).collect(Collectors.joining(", "));
  }
}
