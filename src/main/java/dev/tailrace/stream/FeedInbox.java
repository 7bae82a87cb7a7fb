package dev.tailrace.stream;

import dev.tailrace.capture.ChangeConsumer.Intake;
import dev.tailrace.capture.LogFollower;
import dev.tailrace.change.Alarm;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableSelection;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/// The side of a feed that faces its source: the batches that wait to be written, and how far the
/// feed has come.
final class FeedInbox implements LogFollower {
  /// @param passed how far the log had been read, up to the last of the batches
  record Work(List<ChangeBatch> batches, Position passed) {}

  private static final long MAX_BYTES = 10 << 20;

  /// How long the source's other consumers may be kept waiting, before the log is held instead.
  private static final Duration BLOCKING = Duration.ofSeconds(2);

  private static final Position NOWHERE = new Position(0, 0, 0);

  /// Rung when there is work, and when someone waits for it.
  final Alarm alarm = new Alarm();

  final Alarm hurry = new Alarm();

  volatile TableSelection selection = new TableSelection(List.of());

  /// Why a snapshot cannot be read.
  volatile @Nullable Failure snapshotRefusal;

  volatile boolean troubled;

  private final FeedStore store;
  private final Deque<ChangeBatch> batches = new ArrayDeque<>();
  private long bytes;
  private Intake intake = Intake.OPEN;
  private @Nullable Checkpoint durable;
  private Position passed = NOWHERE;
  private Position settled = NOWHERE;

  /// Whether the feed has to hear of the log's progress.
  private boolean busy = true;

  private CompletableFuture<Void> changed = new CompletableFuture<>();

  FeedInbox(FeedStore store) {
    this.store = store;
  }

  @Override
  public String name() {
    return "streams";
  }

  @Override
  public TableSelection tables() {
    return selection;
  }

  @Override
  public synchronized boolean resume() {
    boolean waiting = intake == Intake.WAITING;
    intake = waiting ? Intake.OPEN : intake;
    return waiting;
  }

  @Override
  public synchronized Intake intake() {
    return intake;
  }

  @Override
  public boolean wantsExistingRows() {
    return false;
  }

  @Override
  public synchronized boolean isDelivering() {
    return intake == Intake.OPEN && !troubled;
  }

  @Override
  public synchronized boolean keepsUp() {
    return isDelivering() && bytes < MAX_BYTES / 2;
  }

  @Override
  public void stop(Failure reason) {
    snapshotRefusal = reason;
  }

  @Override
  public synchronized Uni<Void> room() {
    if (bytes < MAX_BYTES) {
      return Uni.createFrom().voidItem();
    }
    return Uni.createFrom()
        .completionStage(changed.copy())
        .ifNoItem()
        .after(troubled ? Duration.ofMillis(1) : BLOCKING)
        .recoverWithUni(() -> Uni.createFrom().voidItem().invoke(this::hold))
        .chain(this::room);
  }

  @Override
  public synchronized void accept(ChangeBatch batch) {
    if (intake == Intake.OPEN) {
      batches.add(batch);
      bytes += batch.bytes();
      busy = true;
      alarm.ring();
    }
  }

  @Override
  public synchronized void passed(Checkpoint end) {
    if (intake == Intake.OPEN) {
      passed = end.position();
      if (busy) {
        alarm.ring();
      } else {
        settled = passed;
        notifyAll();
      }
    }
  }

  @Override
  public void lostRows(long table, String what) {
    store.breakOff(table, "the log omits that " + what);
  }

  @Override
  public synchronized Optional<Checkpoint> durable() {
    return Optional.ofNullable(durable);
  }

  @Override
  public synchronized Uni<Void> drained() {
    return batches.isEmpty() || troubled
        ? Uni.createFrom().voidItem()
        : Uni.createFrom().completionStage(changed.copy()).chain(this::drained);
  }

  /// The oldest batches, so few that the source goes on while they are written.
  synchronized Work take() {
    var taken = new ArrayList<ChangeBatch>();
    long size = 0;
    for (ChangeBatch batch : batches) {
      if (size >= MAX_BYTES / 2) {
        return new Work(taken, taken.getLast().end().position());
      }
      taken.add(batch);
      size += batch.bytes();
    }
    return new Work(taken, passed);
  }

  /// @param inside whether a transaction has been written only in part
  void written(Work work, boolean inside) {
    update(() -> {
      for (ChangeBatch batch : work.batches()) {
        if (batches.peek() instanceof ChangeBatch oldest && oldest.end().equals(batch.end())) {
          bytes -= batches.remove().bytes();
          durable = batch.end();
        }
      }
      busy = inside || !batches.isEmpty();
      settled = busy ? work.passed() : passed;
      if (busy && !(batches.isEmpty() && passed.equals(work.passed()))) {
        alarm.ring();
      }
    });
  }

  /// Lets go of what is not written, which leaves it in the source's log.
  void hold() {
    update(() -> {
      intake = Intake.HOLDING;
      batches.clear();
      bytes = 0;
      passed = settled;
    });
  }

  synchronized void askAgain() {
    intake = intake == Intake.HOLDING ? Intake.WAITING : intake;
  }

  synchronized boolean hasSettled(long commit) {
    return settled.commit() >= commit;
  }

  /// Waits a while for every transaction that committed before a position to be readable, and says
  /// whether it is.
  @SuppressWarnings("WaitNotInLoop")
  synchronized boolean awaitSettled(long commit, Duration longest) throws InterruptedException {
    if (settled.commit() < commit) {
      hurry.ring();
      wait(longest.toMillis());
    }
    return settled.commit() >= commit;
  }

  /// Whoever waits goes on to take other locks, so they are woken outside this one.
  private void update(Runnable change) {
    CompletableFuture<Void> waiting;
    synchronized (this) {
      change.run();
      notifyAll();
      waiting = changed;
      changed = new CompletableFuture<>();
    }
    waiting.complete(null);
  }
}
