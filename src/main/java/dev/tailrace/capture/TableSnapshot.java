package dev.tailrace.capture;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Change;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.TableReader;
import dev.tailrace.store.SnapshotStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One table's rows on their way to one consumer, a chunk at a time.
final class TableSnapshot {
  /// Takes progress, which counts once the consumer's checkpoint has reached `end`.
  interface Ledger {
    /// @return whether the snapshot is still wanted, and its consumer delivers
    boolean add(SnapshotStore.Progress progress, @Nullable Checkpoint end);
  }

  /// What is read before the log is stopped for it. A chunk is sized to fit.
  private static final long AHEAD_BYTES = 6 << 20;

  private static final Duration POLL = Duration.ofMillis(1);
  private static final int FIRST_ROWS = 500;
  private static final int MAX_ROWS = 50_000;

  final SnapshotStore.Request request;
  private final SnapshotDesk desk;
  private final Splice splice;
  private final Ledger ledger;
  private @Nullable String cursor;
  private @Nullable Checkpoint end;
  private long rows;
  private long estimate;
  private int limit = FIRST_ROWS;
  private boolean done;
  private @Nullable Unseen watch;
  private Set<String> writers = Set.of();

  TableSnapshot(SnapshotStore.Request request, SnapshotDesk desk, Splice splice, Ledger ledger) {
    this.request = request;
    this.desk = desk;
    this.splice = splice;
    this.ledger = ledger;
    this.cursor = request.cursor();
    this.rows = request.rows();
  }

  boolean isDone() {
    return done;
  }

  /// Notes the table's changes from now on, and says whether a scan would show all earlier ones. A
  /// transaction that was passed on before may still be invisible, and holds its locks until it is
  /// not.
  boolean isWatched(TableReader reader) {
    long table = request.subscription().tableId();
    if (watch == null) {
      watch = new Unseen(table);
      splice.watch(watch);
      writers = new HashSet<>(reader.writers(table));
    } else if (writers.isEmpty()) {
      return true;
    } else {
      writers.retainAll(reader.writers(table));
    }
    watch.seenBy(reader.visibility());
    return writers.isEmpty();
  }

  void unwatch() {
    if (watch != null) {
      splice.unwatch(watch);
      watch = null;
    }
  }

  /// Sends the next chunk, once [#isWatched] has said so.
  ///
  /// @return false, with nothing sent, if too much changed meanwhile, or the chunk has to be
  ///   smaller
  boolean sendChunk(TableReader reader, ChangeConsumer consumer) {
    Unseen unseen = requireNonNull(watch);
    var range =
        new TableReader.Range(request.subscription().tableId(), cursor, request.condition(), limit);
    TableReader.Scan scan = reader.scan(range);
    if (scan == null) {
      finish();
      return true;
    }
    unseen.seenBy(scan.visibility());
    estimate = request.condition() == null ? scan.estimatedRows() : 0;
    var ahead = new ArrayDeque<TableReader.Rows>();
    TableReader.Rows read;
    long bytes = 0;
    do {
      read = scan.next();
      if (read != null) {
        ahead.add(read);
        bytes += read.bytes();
      }
    } while (read != null && bytes < AHEAD_BYTES);
    boolean whole = read == null;
    boolean atomic = consumer.isExactlyOnce() && scan.isChunk();
    if (atomic && !whole && limit > 1) {
      limit = Math.max(1, limit / 4);
      return false;
    }
    Supplier<Splice.Stop> reached = splice.mark(reader);
    if (whole) {
      scan.close();
    }
    try (Splice.Stop stop = reached.get()) {
      if (!(unseen.changes() instanceof List<Change> changes)) {
        limit = Math.max(1, limit / 4);
        return false;
      }
      new Chunk(
              scan,
              stop,
              scan.isExact()
                  ? new Amendments(scan.schema(), changes)
                  : new LatestRows(scan.schema(), changes),
              atomic ? consumer : null)
          .send(() -> whole || !ahead.isEmpty() ? ahead.poll() : scan.next());
    }
    if (!whole) {
      scan.close();
    }
    return true;
  }

  private void finish() {
    done = true;
    report();
  }

  private boolean report() {
    return ledger.add(new SnapshotStore.Progress(request.id(), cursor, rows, estimate, done), end);
  }

  private final class Chunk {
    private final TableReader.Scan scan;
    private final Splice.Stop stop;
    private final Amending amendments;
    private long ordinal;

    /// A consumer that takes the chunk as one batch, and what has been gathered for it.
    private final @Nullable ChangeConsumer atomic;

    private final List<Change> gathered = new ArrayList<>();
    private long gatheredBytes;

    Chunk(
        TableReader.Scan scan,
        Splice.Stop stop,
        Amending amendments,
        @Nullable ChangeConsumer atomic) {
      this.atomic = atomic;
      this.scan = scan;
      this.stop = stop;
      this.amendments = amendments;
    }

    void send(Supplier<TableReader.@Nullable Rows> source) {
      boolean clears = scan.isFirst() && mustClear();
      if (scan.isFirst()) {
        cursor = null;
        rows = 0;
      }
      if (clears) {
        hand(
            List.of(
                new Change(
                    Operation.TRUNCATE, scan.schema(), stop.transaction, ++ordinal, null, null)),
            0);
      }

      long count = 0;
      long bytes = 0;
      for (TableReader.Rows read = source.get(); read != null; read = source.get()) {
        hand(changes(read.rows(), true), read.bytes());

        count += read.rows().size();
        bytes += read.bytes();
        if (!scan.isChunk() && !report()) {
          throw Failure.passing("It starts over once the group delivers again.");
        }
      }
      if (clears) {
        // The TRUNCATE has undone their events.
        List<Row> others = amendments.others();
        hand(changes(others, false), others.stream().mapToLong(Row::size).sum());
      }
      boolean last = !scan.isChunk() || count < limit;
      String next = last ? cursor : scan.cursor();
      if (atomic != null && !gathered.isEmpty()) {
        store(atomic, new SnapshotStore.Progress(request.id(), next, rows, estimate, last));
      }
      cursor = next;
      done = last;
      if (!last) {
        limit = Math.clamp(count * AHEAD_BYTES * 3 / 4 / bytes, 1, Math.min(MAX_ROWS, 8 * limit));
      }
      report();
    }

    /// Returns once the rows are stored, so that no older progress is saved over theirs.
    private void store(ChangeConsumer consumer, SnapshotStore.Progress progress) {
      consumer.storeWithNextRows(progress);
      try {
        stop.send(consumer.name(), gathered, gatheredBytes, true);
      } finally {
        consumer.storeWithNextRows(null);
      }
      while (consumer.isStoringProgress() && !Thread.currentThread().isInterrupted()) {
        LockSupport.parkNanos(POLL.toNanos());
      }
      if (!consumer.hasStored(progress)) {
        throw Failure.passing(
            "Its rows have to pass through the backlog, which has no room. It goes on once backlog.budget has.");
      }
      end = null;
    }

    /// Without a key, a consumer cannot tell a row that it has from a second one like it.
    private boolean mustClear() {
      boolean untouched =
          desk.fresh.remove(request.subscription()) && !desk.touched.contains(scan.schema().id());
      return request.replace()
          || (scan.schema().key().isEmpty() && request.condition() == null && !untouched);
    }

    private List<Change> changes(List<Row> found, boolean scanned) {
      var changes = new ArrayList<Change>(found.size());
      TableSchema schema = scan.schema();
      for (Row row : found) {
        if ((scanned ? amendments.apply(row) : row) instanceof Row now) {
          changes.add(
              new Change(Operation.SNAPSHOT, schema, stop.transaction, ++ordinal, null, now));
        }
      }
      rows += changes.size();
      return changes;
    }

    private void hand(List<Change> changes, long bytes) {
      if (atomic != null) {
        gathered.addAll(changes);
        gatheredBytes += bytes;
      } else if (!changes.isEmpty()) {
        end = stop.send(request.subscription().consumer(), changes, bytes, true);
      }
    }
  }
}
