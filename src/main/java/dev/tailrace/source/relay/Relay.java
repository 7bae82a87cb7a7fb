package dev.tailrace.source.relay;

import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.change.Transaction;
import dev.tailrace.source.LogReader;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableReader;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Takes a log from the thread that reads it to its subscriber, and puts snapshots' marks in
/// between its transactions.
///
/// A reader counts its way through the log in *ticks*, which name the places between transactions
/// and are at least [#SLOTS] apart. The numbers after a tick go to marks, and the last of them to
/// the next transaction:
///
/// ```
///  tick ── mark ── mark ── … ── tick + SLOTS - 1: a transaction ── next tick
/// ```
public final class Relay implements LogReader {
  public static final long SLOTS = 1 << 17;

  /// About what a change's objects take, apart from the bytes that they point into.
  public static final int CHANGE_BYTES = 150;

  private static final long BATCH_BYTES = 512 * 1024;
  private static final int MAX_BOOKMARKS = 4096;

  /// Some logs have their times in whole seconds.
  private static final long LIVE_MICROS = 2_000_000;

  /// A reader that is behind lets a batch fill for this long.
  private static final Duration GATHER = Duration.ofMillis(10);

  private record Mark(String text, long after) {}

  private record Bookmark(long tick, String text) {}

  private final int epoch;
  private final long furthest;
  private final Deque<Mark> marks = new ArrayDeque<>();
  private final Deque<Bookmark> bookmarks = new ArrayDeque<>();
  private List<Change> changes = new ArrayList<>();
  private long bytes;
  private long tick;
  private long commit;
  private long ordinal;
  private long latestCommitMicros;
  private long lastId = -1;
  private boolean inside;
  private boolean moved;
  private @Nullable Bookmark bookmark;
  private @Nullable RuntimeException failure;
  private boolean closed;
  private Runnable onClose = () -> {};

  public Relay(SourceLog.Resume from) {
    this.epoch = from.checkpoint().position().epoch();
    this.furthest = from.furthest();
    this.latestCommitMicros = from.checkpoint().latestCommitMicros();
  }

  /// Reads on a thread of its own, until that ends or this is closed.
  ///
  /// @param stop makes `reading` end, and does not wait
  public void start(Runnable reading, Runnable stop) {
    onClose = stop;
    Thread.ofPlatform()
        .daemon()
        .name("log-reader")
        .start(() -> {
          try {
            reading.run();
            fail(Failure.passing("The source has ended the connection to its log."));
          } catch (RuntimeException e) {
            fail(e);
          } catch (OutOfMemoryError _) {
            fail(
                Failure.invalid(
                    "A change in the log is too large for the heap.\nRaise -Xmx in TAILRACE_JAVA_OPTS. Nothing has been skipped."));
          }
        });
  }

  /// Starts the transaction that follows the present tick.
  ///
  /// @param id rises with each transaction
  public synchronized Transaction begin(long id, long commitMicros) {
    inside = true;
    commit = tick + SLOTS - 1;
    ordinal = 0;
    lastId = id;
    latestCommitMicros = Math.max(latestCommitMicros, commitMicros);
    return new Transaction(epoch, commit, id, commitMicros);
  }

  /// Adds some of its changes, once there is room.
  public synchronized void add(List<Change> more, long size) {
    while (bytes >= BATCH_BYTES && !closed) {
      pause(Duration.ZERO);
    }
    if (closed) {
      throw Failure.passing("The log is no longer read.");
    }
    if (!more.isEmpty()) {
      changes.addAll(more);
      bytes += size + (long) CHANGE_BYTES * more.size();
      ordinal = more.getLast().ordinal();
      if (bytes >= BATCH_BYTES) {
        moved = true;
        notifyAll();
      }
    }
  }

  /// The reader is between two transactions. It also says so before the first.
  ///
  /// @param place where to start so as to read all that commits from here on, or null if an earlier
  ///   one has to do
  public synchronized void reach(long next, @Nullable String place) {
    inside = false;
    tick = Math.max(tick, next);
    commit = Math.max(commit, tick);
    ordinal = 0;
    bookmark = place == null ? bookmark : new Bookmark(tick, place);
    addMarks();
  }

  /// The id of the last transaction that was begun, or -1.
  synchronized long lastId() {
    return lastId;
  }

  /// Adds a mark as soon as the reader has reached a tick.
  synchronized void mark(String text, long after) {
    marks.add(new Mark(text, after));
    if (!inside) {
      addMarks();
    }
  }

  @Override
  public Multi<ChangeBatch> changes() {
    Uni<ChangeBatch> batch =
        Uni.createFrom().item(this::take).runSubscriptionOn(Thread::startVirtualThread);
    return Multi.createBy().repeating().uni(() -> batch).until(_ -> isClosed());
  }

  @Override
  public synchronized Optional<String> bookmark(long checkpoint) {
    Bookmark found = null;
    while (bookmarks.peek() instanceof Bookmark next && next.tick() <= checkpoint) {
      found = bookmarks.remove();
    }
    return Optional.ofNullable(found).map(Bookmark::text);
  }

  /// The database keeps its log by its own rules.
  @Override
  public void confirm(long checkpoint) {}

  /// A failure waits behind the changes that came before it.
  @Override
  public void inspect() {}

  @Override
  public void close() {
    synchronized (this) {
      closed = true;
      notifyAll();
    }
    onClose.run();
  }

  private synchronized boolean isClosed() {
    return closed;
  }

  private synchronized void fail(RuntimeException cause) {
    failure = cause;
    notifyAll();
  }

  /// An earlier connection's marks do not come again, and consumers skip what is not after those.
  private void addMarks() {
    while (marks.peek() instanceof Mark mark
        && mark.after() <= tick
        && Math.max(commit, furthest + 1) < tick + SLOTS - 1) {
      commit = Math.max(commit, furthest + 1);
      var transaction = new Transaction(epoch, commit++, 0, System.currentTimeMillis() * 1000);
      latestCommitMicros = Math.max(latestCommitMicros, transaction.commitMicros());
      changes.add(TableReader.markIn(transaction, marks.remove().text()));
    }
    if (!moved) {
      moved = true;
      notifyAll();
    }
  }

  private synchronized ChangeBatch take() {
    while (!moved && !closed) {
      if (failure != null) {
        throw failure;
      }
      pause(Duration.ZERO);
    }
    boolean live =
        changes.isEmpty()
            || (bytes < BATCH_BYTES
                && System.currentTimeMillis() * 1000
                        - changes.getLast().transaction().commitMicros()
                    < LIVE_MICROS);
    if ((!live || changes.isEmpty()) && bytes < BATCH_BYTES) {
      pause(changes.isEmpty() ? GATHER.dividedBy(10) : GATHER);
    }
    var batch =
        new ChangeBatch(
            changes,
            new Checkpoint(new Position(epoch, commit, ordinal), latestCommitMicros),
            bytes,
            live);
    if (bookmark != null) {
      if (bookmarks.size() == MAX_BOOKMARKS) {
        bookmarks.removeLast();
      }
      bookmarks.add(bookmark);
      bookmark = null;
    }
    changes = new ArrayList<>();
    bytes = 0;
    moved = false;
    notifyAll();
    return batch;
  }

  /// @param longest zero for no limit
  @SuppressWarnings("WaitNotInLoop")
  private void pause(Duration longest) {
    try {
      wait(longest.toMillis());
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw Failure.passing("The log is no longer read.");
    }
  }
}
