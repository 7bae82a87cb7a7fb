package dev.tailrace.source.relay;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.Signal;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.TableReader;
import io.vertx.core.json.JsonArray;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Reads tables for snapshots, in the order of their keys, on a connection of its own.
final class ChunkReader implements TableReader {
  private final RelayedLog log;
  private final Dialect connection;

  ChunkReader(RelayedLog log) {
    this.log = log;
    this.connection = log.connect();
  }

  /// A transaction is in the log a moment before queries see it. The last one that was read stands
  /// for all.
  @Override
  public Set<String> writers(long table) {
    long last = log.relay().lastId();
    while (last >= 0 && !log.committed().test(last)) {
      if (new Signal().await(Duration.ofMillis(20))) {
        throw connection.line().passing("the snapshot was interrupted");
      }
    }
    return Set.of();
  }

  @Override
  public LongPredicate visibility() {
    return log.committed();
  }

  @Override
  public @Nullable Scan scan(Range range) {
    while (log.find(connection, range.table()).orElse(null) instanceof Dialect.Table table) {
      if (table.rowSecurity()) {
        throw Failure.refused(
            "Row-level security may hide rows of %s from a snapshot.\nTurn its policy off meanwhile, or cancel the snapshot."
                .formatted(table.schema().name()));
      }
      RelayedLog.Sight sight = log.beginScan(connection, table, table.schema().key().isEmpty());
      // Only from here on can its columns not change.
      if (log.find(connection, range.table())
          .filter(held -> held.schema().isLike(table.schema()))
          .isPresent()) {
        return new Chunk(table, sight, range);
      }
      connection.end();
    }
    return null;
  }

  @Override
  public void mark(String text) {
    log.relay().mark(text, log.end());
  }

  @Override
  public void close() {
    connection.line().close();
  }

  private final class Chunk implements Scan {
    private final Dialect.Table table;
    private final RelayedLog.Sight sight;
    private final List<Dialect.Selected> key;

    /// Starts each cursor, so that one from before a change of key is not used.
    private final String signature;

    private final boolean first;
    private final RowFetch fetch;
    private @Nullable Row last;

    Chunk(Dialect.Table table, RelayedLog.Sight sight, Range range) {
      this.table = table;
      this.sight = sight;
      this.key = table.schema().key().stream().map(table.columns()::get).toList();
      this.signature =
          table.schema().key().stream()
              .map(table.schema().columns()::get)
              .map(column -> column.name() + " " + column.type())
              .toList()
              .toString();
      var conditions = new ArrayList<String>();
      if (range.condition() instanceof String condition) {
        conditions.add(condition);
      }
      this.first = !isChunk() || range.cursor() == null || !range.cursor().startsWith(signature);
      if (!first) {
        conditions.add(
            after(new JsonArray(requireNonNull(range.cursor()).substring(signature.length())), 0));
      }
      this.fetch =
          isChunk()
              ? new RowFetch(
                  connection,
                  table,
                  conditions,
                  key.stream()
                      .map(Dialect.Selected::quoted)
                      .collect(Collectors.joining(", ", " ORDER BY ", "")),
                  range.limit())
              : new RowFetch(connection, table, conditions, "", 0);
    }

    private String after(JsonArray literals, int at) {
      String greater = key.get(at).quoted() + " > " + literals.getString(at);
      return at == key.size() - 1
          ? greater
          : "%s OR %s = %s AND (%s)"
              .formatted(
                  greater, key.get(at).quoted(), literals.getString(at), after(literals, at + 1));
    }

    @Override
    public TableSchema schema() {
      return table.schema();
    }

    @Override
    public long estimatedRows() {
      return table.estimatedRows();
    }

    @Override
    public boolean isChunk() {
      return !key.isEmpty() && key.stream().allMatch(column -> column.literal() != null);
    }

    @Override
    public boolean isFirst() {
      return first;
    }

    @Override
    public LongPredicate visibility() {
      return sight.shows();
    }

    @Override
    public boolean isExact() {
      return sight.exact();
    }

    @Override
    public @Nullable Rows next() {
      Rows rows = fetch.next();
      last = rows == null ? last : rows.rows().getLast();
      return rows;
    }

    @Override
    public String cursor() {
      Row row = requireNonNull(last);
      if (!table.schema().key().stream().allMatch(row::hasValue)) {
        throw Failure.refused(
            "A key of %s has no spelling in Unicode, so its snapshot cannot go on from there.\nCorrect the value, or cancel the snapshot."
                .formatted(table.schema().name()));
      }
      return signature
          + new JsonArray(
                  table.schema().key().stream()
                      .map(at ->
                          requireNonNull(table.columns().get(at).literal()).apply(row.bytesOf(at)))
                      .toList())
              .encode();
    }

    @Override
    public void close() {
      connection.end();
    }
  }
}
