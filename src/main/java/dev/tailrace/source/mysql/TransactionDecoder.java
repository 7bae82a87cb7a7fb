package dev.tailrace.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Change;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.Relay;
import dev.tailrace.source.relay.RowText;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Turns a committed transaction's events into changes. Ordinals count the rows of every table, so
/// they are the same whichever are captured.
final class TransactionDecoder implements BinlogReader.Sink {
  /// What the binlog leaves to the server to say.
  interface Catalog {
    Text charsetOf(int collation);

    /// MariaDB's columns that the log shows as plain strings, and their types.
    Map<String, String> disguised(TableName table);

    boolean isMariaDb();

    boolean ignoresCase();

    Optional<Dialect.Table> describe(TableName table);
  }

  private static final int MAX_KNOWN_TABLES = 10_000;
  private static final long MAX_EVENT_BYTES = Runtime.getRuntime().maxMemory() / 10;

  private final Relay relay;
  private final TableRegistry registry;
  private final Catalog catalog;
  private final Line errors;
  private final long checkpoint;

  /// By their descriptions, which come again with each statement.
  private final Map<ByteBuffer, TableMap> known = new HashMap<>();

  /// By the numbers that this transaction's rows bear.
  private final Map<Long, TableMap> mapped = new HashMap<>();

  private final RowText text = new RowText();
  private Transaction transaction = Transaction.NONE;
  private String place = "";
  private long ordinal;

  /// @param checkpoint what committed before it has been dealt with
  TransactionDecoder(
      Relay relay, TableRegistry registry, Catalog catalog, Line errors, long checkpoint) {
    this.relay = relay;
    this.registry = registry;
    this.catalog = catalog;
    this.errors = errors;
    this.checkpoint = checkpoint;
  }

  @Override
  public void commit(long id, long micros, @Nullable String gtid, @Nullable HeldEvents events) {
    transaction = gtid == null ? relay.begin(id, micros) : relay.begin(id, micros).at(gtid);
    place = gtid == null ? "a transaction" : "the transaction " + gtid;
    ordinal = 0;
    mapped.clear();
    if (transaction.commit() < checkpoint) {
      return;
    }
    if (events == null) {
      registry
          .all()
          .forEach(table ->
              registry.noteOmitted(
                  table,
                  "an XA transaction from before the source was enabled may have changed it",
                  true));
      return;
    }
    events.forEach(event -> {
      switch (event.type()) {
        case BinlogEvent.TABLE_MAP -> map(event);
        case BinlogEvent.QUERY, BinlogEvent.COMPRESSED_QUERY -> statement(Query.of(event));
        default -> rows(event);
      }
    });
  }

  private void map(BinlogEvent event) {
    Input in = event.body();
    long number = in.unsigned(6);
    if (known.size() > MAX_KNOWN_TABLES) {
      known.clear();
    }
    mapped.put(
        number,
        known.computeIfAbsent(
            ByteBuffer.wrap(in.bytes, in.at, in.remaining()), _ -> new TableMap(in, catalog)));
  }

  private void rows(BinlogEvent event) {
    Input in = event.body();
    TableMap table = mapped.get(in.unsigned(6));
    if (table == null) {
      return; // MariaDB ends a statement that changed nothing with rows of no table.
    }
    boolean captured = registry.find(table.id).isPresent();
    int kind = event.rowsKind();
    in.take(2);
    if (kind == BinlogEvent.ROWS_V2 || kind == BinlogEvent.COMPRESSED_ROWS_V2) {
      in.take((int) in.unsigned(2) - 2);
    }
    Operation operation =
        kind == 0
            ? Operation.UPDATE
            : List.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE)
                .get(event.type() - kind);
    String fault = kind == 0 ? "binlog_row_value_options was PARTIAL_JSON" : table.fault;
    if (fault == null && !table.isWhole(in, operation)) {
      fault = "binlog_row_image was not FULL";
    }
    if (fault != null) {
      if (captured) {
        throw errors.gap(
            "%s has changed %s, and its rows cannot be read in full: %s"
                .formatted(place, table.name, fault));
      }
      return;
    }
    Input rows = kind >= BinlogEvent.COMPRESSED_ROWS_V1 ? BinlogEvent.inflate(in) : in;
    if (captured && rows.remaining() > MAX_EVENT_BYTES) {
      int megabytes = (rows.remaining() >> 20) + 1;
      throw errors.invalid(
          "a change to %s takes %d MB, and may take only a tenth of the heap"
              .formatted(table.name, megabytes),
          "Start Java with -Xmx%dm or more. Nothing has been skipped.".formatted(12 * megabytes));
    }
    if (captured) {
      decode(table, operation, rows);
      return;
    }
    for (; rows.remaining() > 0; ordinal++) {
      table.skip(rows);
      if (operation == Operation.UPDATE) {
        table.skip(rows);
      }
    }
  }

  private void decode(TableMap table, Operation operation, Input in) {
    TableSchema schema = table.schema();
    var images = new ArrayList<int[]>();
    while (in.remaining() > 0) {
      images.add(table.read(in, text));
    }
    byte[] bytes = text.take();
    var changes = new ArrayList<Change>(images.size());
    for (Iterator<int[]> each = images.iterator(); each.hasNext(); ) {
      Row before = operation == Operation.INSERT ? null : new Row(bytes, each.next());
      Row after = operation == Operation.DELETE ? null : new Row(bytes, each.next());
      changes.add(new Change(operation, schema, transaction, ++ordinal, before, after));
    }
    relay.add(changes, bytes.length + 8L * schema.columns().size() * images.size());
  }

  private void statement(Query query) {
    boolean folded = catalog.ignoresCase();
    Map<TableName, CapturedTable> tables = new HashMap<>();
    registry
        .all()
        .forEach(table ->
            tables.put(
                folded
                    ? new TableName(
                        table.name().schema().toLowerCase(Locale.ROOT),
                        table.name().table().toLowerCase(Locale.ROOT))
                    : table.name(),
                table));
    (folded ? query.inLowerCase() : query)
        .effects(tables.keySet())
        .forEach((name, effect) -> {
          CapturedTable table = requireNonNull(tables.get(name));
          switch (effect) {
            case TRUNCATES ->
                relay.add(
                    List.of(
                        new Change(
                            Operation.TRUNCATE,
                            schemaOf(table.name()),
                            transaction,
                            ++ordinal,
                            null,
                            null)),
                    0);
            case MOVES_ROWS ->
                registry.noteOmitted(
                    table, "it, or a partition of it, has been dropped, renamed or replaced", true);
            case REWRITES_ROWS ->
                registry.noteOmitted(table, "its columns or its key have changed", false);
            case WRITES ->
                throw errors.gap(
                    "%s may have changed %s, and is logged as a statement with no rows: binlog_format was not ROW"
                        .formatted(place, table.name()));
            case NONE -> {}
          }
        });
    // It may have changed what the catalog says of a table that the log describes as before.
    known.clear();
  }

  /// A statement has no columns.
  private TableSchema schemaOf(TableName table) {
    return catalog
        .describe(table)
        .map(Dialect.Table::schema)
        .orElseGet(() -> new TableSchema(table.id(), table, List.of(), List.of()));
  }
}
