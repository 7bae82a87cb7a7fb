package dev.tailrace.capture;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.source.TableReader;
import io.smallrye.mutiny.Uni;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.function.Supplier;

/// The place between the log and the [FanOut] where a snapshot's rows, or a diff's, come in.
///
/// ```
///  log:   ── a ── b ──┬── c ── d ── mark ── e ──▶      the scan shows a and b
///                   scan
///  sent:  ── a ── b ───── c ── d ── rows ── e ──▶      the rows, amended by c and d
/// ```
///
/// The log waits at the mark while the rows are handed on, as the changes of the mark's
/// transaction. Each row is therefore the table's row at exactly that position.
final class Splice {
  /// The log, stopped at a mark until this is closed.
  final class Stop implements AutoCloseable {
    final Transaction transaction;
    private final long latestCommitMicros;
    private final CompletableFuture<Void> released = new CompletableFuture<>();

    private Stop(Transaction transaction, long latestCommitMicros) {
      this.transaction = transaction;
      this.latestCommitMicros = latestCommitMicros;
    }

    /// Waits until the consumer has taken the changes, and returns where they end.
    Checkpoint send(String consumer, List<Change> changes, long bytes, boolean snapshot) {
      var end = new Checkpoint(changes.getLast().position(), latestCommitMicros);
      entrance
          .offer(new ChangeBatch(changes, end, bytes, false, snapshot), consumer)
          .await()
          .indefinitely();
      return end;
    }

    @Override
    public void close() {
      released.complete(null);
    }
  }

  private static final TableName MARKS = TableName.ofMessages(TableReader.MARK_PREFIX);

  private final FanOut.Entrance entrance;
  private final Set<Long> touched;
  private final Set<Unseen> watches = new CopyOnWriteArraySet<>();
  private final Map<ByteBuffer, CompletableFuture<Stop>> awaited = new ConcurrentHashMap<>();

  /// @param touched is given each table that has a change
  Splice(FanOut.Entrance entrance, Set<Long> touched) {
    this.entrance = entrance;
    this.touched = touched;
  }

  void watch(Unseen changes) {
    watches.add(changes);
  }

  void unwatch(Unseen changes) {
    watches.remove(changes);
  }

  /// Writes a mark, and gives the wait for the log to reach it. Only the session's end cuts that
  /// short.
  Supplier<Stop> mark(TableReader reader) {
    String text = UUID.randomUUID().toString();
    var stop = new CompletableFuture<Stop>();
    var mark = ByteBuffer.wrap(text.getBytes(UTF_8));
    awaited.put(mark, stop);
    try {
      reader.mark(text);
    } catch (RuntimeException e) {
      // It may have been written all the same.
      awaited.remove(mark);
      var _ = stop.thenAccept(Stop::close);
      throw e;
    }
    return () -> Uni.createFrom().completionStage(stop).await().indefinitely();
  }

  Uni<Void> pass(ChangeBatch batch) {
    List<Change> changes = batch.changes();
    Unseen[] noting = watches.toArray(Unseen[]::new);
    TableSchema table = null;
    boolean marks = false;
    for (int at = 0; at < changes.size(); at++) {
      Change change = changes.get(at);
      if (!change.table().equals(table)) {
        table = change.table();
        marks = table.name().equals(MARKS);
        touched.add(table.id());
      }
      if (marks
          && awaited.remove(ByteBuffer.wrap(requireNonNull(change.after()).bytesOf(0)))
              instanceof CompletableFuture<Stop> mark) {
        return stopAt(at, batch, mark);
      }
      for (Unseen each : noting) {
        each.note(change);
      }
    }
    return entrance.offer(batch, null);
  }

  private Uni<Void> stopAt(int at, ChangeBatch batch, CompletableFuture<Stop> mark) {
    List<Change> changes = batch.changes();
    var stop = new Stop(changes.get(at).transaction(), batch.end().latestCommitMicros());
    var before =
        new Checkpoint(
            new Position(stop.transaction.epoch(), stop.transaction.commit(), 0),
            stop.latestCommitMicros);
    return entrance
        .offer(new ChangeBatch(changes.subList(0, at), before, batch.bytes(), batch.live()), null)
        .chain(() -> {
          mark.complete(stop);
          return Uni.createFrom().completionStage(stop.released);
        })
        .chain(() -> pass(batch.with(changes.subList(at + 1, changes.size()))));
  }
}
