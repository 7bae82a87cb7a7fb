package dev.tailrace.group;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.capture.ChangeConsumer;
import dev.tailrace.change.Alarm;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableSelection;
import dev.tailrace.monitor.GroupStatus;
import dev.tailrace.store.SnapshotStore;
import io.smallrye.mutiny.Uni;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/// The side of a group that faces its source. While the destination keeps up, a batch goes from
/// here straight to the [Link], on the caller's thread. Otherwise it waits for the group's
/// [Delivery].
///
/// Its monitor guards the window and the link too.
final class Inbox implements ChangeConsumer {

  /// Starts a group's name as a consumer.
  static final String NAME_PREFIX = "group ";

  final Window window = new Window();
  final Tail tail = new Tail();

  /// Wakes the group's own thread.
  final Alarm alarm = new Alarm();

  /// The link that takes batches as they come, or null while they go through the backlog.
  @Nullable Link direct;

  /// The last of a snapshot's that was stored with its rows.
  SnapshotStore.@Nullable Progress storedProgress;

  /// Whether the backlog has to be read before anything is sent.
  boolean backlogUnknown = true;

  /// Why the source has asked the group to stop, until the group's thread has seen that.
  final AtomicReference<@Nullable Failure> stopRequest = new AtomicReference<>();

  volatile boolean delivering;

  private final String name;
  private final GroupStatus status;
  private volatile GroupEvents events;
  private Intake intake = Intake.OPEN;
  private SnapshotStore.@Nullable Progress announced;
  private long heldSinceMicros;
  private long backlogSinceMicros;
  private @Nullable CompletableFuture<Void> changed;

  Inbox(String group, GroupEvents events, GroupStatus status) {
    this.name = NAME_PREFIX + group;
    this.events = events;
    this.status = status;
  }

  GroupEvents events() {
    return events;
  }

  void use(GroupEvents redefined) {
    events = redefined;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public TableSelection tables() {
    return events.group().tables();
  }

  @Override
  public synchronized boolean resume() {
    direct = null;
    backlogUnknown = true;
    alarm.ring();
    if (intake != Intake.WAITING) {
      return false;
    }
    intake = Intake.OPEN;
    heldSinceMicros = 0;
    status.holdingLog(false);
    return true;
  }

  @Override
  public synchronized Intake intake() {
    return intake;
  }

  @Override
  public boolean wantsExistingRows() {
    return events.group().snapshot();
  }

  @Override
  public synchronized boolean keepsUp() {
    return direct != null
        && direct.isUsable()
        && intake == Intake.OPEN
        && window.isFlowing()
        && stopRequest.get() == null;
  }

  @Override
  public boolean isExactlyOnce() {
    return events.group().events().exactlyOnce;
  }

  @Override
  public synchronized void storeWithNextRows(SnapshotStore.@Nullable Progress progress) {
    announced = progress;
    if (progress != null) {
      storedProgress = null;
    }
  }

  @Override
  public synchronized boolean isStoringProgress() {
    return window.hasProgress();
  }

  @Override
  public synchronized boolean hasStored(SnapshotStore.Progress progress) {
    return progress.equals(storedProgress);
  }

  @Override
  public boolean acceptsOmissions() {
    return events.group().cascades() == GroupDefinition.Cascades.IGNORE;
  }

  @Override
  public boolean isDelivering() {
    return delivering;
  }

  @Override
  public void stop(Failure reason) {
    stopRequest.set(reason);
    alarm.ring();
  }

  @Override
  public Uni<Void> room() {
    return when(() -> !window.isFull());
  }

  @Override
  public synchronized void accept(ChangeBatch batch) {
    if (intake != Intake.OPEN) {
      return;
    }
    tail.offer(batch, events);
    boolean wasEmpty = window.oldest().isEmpty();
    SnapshotStore.Progress progress = batch.snapshot() ? announced : null;
    Window.Entry entry = window.add(batch, events.of(batch), progress);
    if (progress != null) {
      direct = null;
      alarm.ring();
    } else if (direct != null) {
      send(direct, entry);
    } else if (wasEmpty || !batch.live()) {
      alarm.ring();
    }
    showLag();
  }

  @Override
  public synchronized Optional<Checkpoint> durable() {
    return window.durable();
  }

  @Override
  public Uni<Void> drained() {
    return when(() -> window.oldest().isEmpty());
  }

  /// Sends what waits in the window, and from now on each batch as it comes.
  synchronized void goDirect(Link link) {
    if (window.hasProgress()) {
      return;
    }
    direct = link;
    for (Window.Entry entry : window.entries()) {
      if (entry.flight == null || !entry.flight.link.equals(link)) {
        send(link, entry);
      }
    }
  }

  /// Lets go of what is not durable, which leaves it in the source's log.
  void hold() {
    update(() -> {
      heldSinceMicros =
          window.oldest().map(Window.Entry::oldestCommitMicros).orElse(heldSinceMicros);
      intake = Intake.HOLDING;
      window.abandon();
      status.holdingLog(true);
    });
  }

  /// Asks for the log to be read again from the first change that was let go of.
  synchronized void askAgain() {
    if (intake == Intake.HOLDING) {
      intake = Intake.WAITING;
    }
  }

  synchronized void backlogSince(long commitMicros) {
    backlogSinceMicros = commitMicros;
    showLag();
  }

  /// Changes the state, then wakes whoever waits for it. They go on to take other locks, so they
  /// are woken outside this one.
  void update(Runnable change) {
    boolean nested = Thread.holdsLock(this);
    CompletableFuture<Void> waiting;
    synchronized (this) {
      change.run();
      showLag();
      waiting = changed;
      changed = null;
    }
    if (waiting != null && nested) {
      var _ = waiting.completeAsync(() -> null, Thread::startVirtualThread);
    } else if (waiting != null) {
      waiting.complete(null);
    }
  }

  void updateAndRing(Runnable change) {
    update(change);
    alarm.ring();
  }

  private void send(Link link, Window.Entry entry) {
    entry.flight = link.send(entry.events, entry.batch.bytes(), entry.oldestCommitMicros(), entry);
  }

  private void showLag() {
    long inWindow = window.oldest().map(Window.Entry::oldestCommitMicros).orElse(heldSinceMicros);
    status.behindSince(backlogSinceMicros != 0 ? backlogSinceMicros : inWindow);
  }

  private synchronized Uni<Void> when(BooleanSupplier condition) {
    if (condition.getAsBoolean()) {
      return Uni.createFrom().voidItem();
    }
    changed = requireNonNullElse(changed, new CompletableFuture<>());
    return Uni.createFrom().completionStage(changed.copy()).chain(() -> when(condition));
  }
}
