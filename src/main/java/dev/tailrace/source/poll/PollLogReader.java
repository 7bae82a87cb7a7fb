package dev.tailrace.source.poll;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Position;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.postgres.Cells;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.LogReader;
import dev.tailrace.source.TableReader;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Reads the log of polls, a bounded batch on each demand. Polling lasts for as long as it does.
final class PollLogReader implements LogReader {
  /// This process rings for what it writes. A commit whose reply was lost is found after this long.
  private static final Duration IDLE = Duration.ofSeconds(2);

  private static final int CHANGE_BYTES = 200;

  /// Up to 2,000 changes, and about a megabyte.
  private static final String CHANGES =
      """
      SELECT ordinal, before, after FROM (
        SELECT *, sum(coalesce(length(before), 0) + coalesce(length(after), 0))
                    OVER (ORDER BY ordinal ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS earlier
        FROM tailrace.poll_changes WHERE source = $1 AND commit = $2 AND ordinal > $3 AND ordinal <= $3 + 2000) sized
      WHERE coalesce(earlier, 0) < 1 << 20 ORDER BY ordinal
      """;

  /// @param former the table as its deletes have it
  private record Commit(
      Transaction transaction,
      long changes,
      TableSchema table,
      TableSchema former,
      @Nullable String mark) {}

  private record Known(RowLayout layout, TableSchema schema) {}

  private final DatabaseUrl database;
  private final PollStore store;
  private final Poller poller;
  private final Alarm written;
  private final Map<TableName, Known> schemas = new HashMap<>();
  private Checkpoint read;
  private @Nullable Commit current;
  private boolean idle;
  private long pruned;
  private volatile boolean closed;

  PollLogReader(
      DatabaseUrl database, PollStore store, Poller poller, Alarm written, Checkpoint start) {
    this.database = database;
    this.store = store;
    this.poller = poller;
    this.written = written;
    this.read = start;
  }

  static Failure gap(PollStore store, long commit) {
    return Failure.gap(
        "The log of polls of the source %s does not go on from its commit %d. The home database was restored, or rows of it were deleted."
            .formatted(store.source(), commit));
  }

  @Override
  public Multi<ChangeBatch> changes() {
    Uni<ChangeBatch> batch =
        Uni.createFrom()
            .item(this::next)
            .runSubscriptionOn(Thread::startVirtualThread)
            .onFailure(_ -> closed)
            .recoverWithItem(() -> new ChangeBatch(List.of(), read, 0, true));
    return Multi.createBy().repeating().uni(() -> batch).until(_ -> closed);
  }

  @Override
  public void confirm(long commit) {
    poller.requireRunning();
    if (commit > pruned && store.prune(commit)) {
      pruned = commit;
    }
  }

  @Override
  public void inspect() {
    poller.requireRunning();
    store.requireOwner();
  }

  @Override
  public void close() {
    closed = true;
    poller.close();
    written.ring();
  }

  private ChangeBatch next() {
    if (idle) {
      written.sleep(IDLE);
    }
    Position from = read.position();
    Commit commit = current != null ? current : find(from);
    idle = commit == null;
    if (commit == null) {
      return new ChangeBatch(List.of(), read, 0, true);
    }
    List<Change> changes = changes(commit, from.ordinal());
    boolean whole = changes.isEmpty() || changes.getLast().ordinal() == commit.changes();
    current = whole ? null : commit;
    read =
        new Checkpoint(
            whole ? new Position(from.epoch(), from.commit() + 1, 0) : changes.getLast().position(),
            Math.max(read.latestCommitMicros(), commit.transaction().commitMicros()));
    long bytes =
        changes.stream()
            .mapToLong(change -> CHANGE_BYTES + size(change.before()) + size(change.after()))
            .sum();
    return new ChangeBatch(changes, read, bytes, whole);
  }

  private @Nullable Commit find(Position at) {
    var found =
        store
            .sql()
            .find(
                "SELECT commit, micros, changes, layout::text, coalesce(former_layout, layout)::text, mark FROM tailrace.poll_commits WHERE source = $1 AND commit >= $2 ORDER BY commit LIMIT 1",
                row -> row,
                store.source(),
                at.commit())
            .orElse(null);
    if (found == null) {
      return null;
    }
    if (found.getLong(0) != at.commit()) {
      throw gap(store, at.commit());
    }
    TableSchema former = schema(found.getString(4));
    return new Commit(
        new Transaction(at.epoch(), at.commit(), at.commit(), found.getLong(1)),
        found.getLong(2),
        schema(found.getString(3)),
        former,
        found.getString(5));
  }

  private List<Change> changes(Commit commit, long done) {
    // A snapshot's rows have the ordinals of their mark's commit, so a checkpoint may be beyond it.
    if (done >= commit.changes()) {
      return List.of();
    }
    Transaction transaction = commit.transaction();
    if (commit.mark() instanceof String mark) {
      return List.of(TableReader.markIn(transaction, mark));
    }
    List<Change> changes =
        store
            .sql()
            .list(
                CHANGES,
                found -> {
                  Row before =
                      found.getBuffer(1) == null ? null : Cells.row(found.getBuffer(1).getBytes());
                  Row after =
                      found.getBuffer(2) == null ? null : Cells.row(found.getBuffer(2).getBytes());
                  return new Change(
                      after == null
                          ? Operation.DELETE
                          : before == null ? Operation.INSERT : Operation.UPDATE,
                      after == null ? commit.former() : commit.table(),
                      transaction,
                      found.getLong(0),
                      before,
                      after);
                },
                store.source(),
                transaction.commit(),
                done);
    if (changes.isEmpty() || changes.getLast().ordinal() != done + changes.size()) {
      throw gap(store, transaction.commit());
    }
    return changes;
  }

  /// The same instance for as long as the table's layout holds.
  private TableSchema schema(@Nullable String json) {
    if (json == null) {
      return TableReader.MARKS;
    }
    RowLayout layout = RowLayout.read(json);
    return requireNonNull(
            schemas.compute(
                layout.name(),
                (_, known) ->
                    known != null && known.layout().equals(layout)
                        ? known
                        : new Known(layout, layout.schema(database))))
        .schema();
  }

  private static long size(@Nullable Row row) {
    return row == null ? 0 : row.size();
  }
}
