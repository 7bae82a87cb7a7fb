package dev.tailrace.group;

import dev.tailrace.capture.Budget;
import dev.tailrace.capture.ChangeConsumer.Intake;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import dev.tailrace.destination.Channel;
import dev.tailrace.monitor.GroupStatus;
import dev.tailrace.store.BacklogStore;
import dev.tailrace.store.BacklogStore.StoredChunk;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/// One group at work: a virtual thread that steps in when the destination does not keep up.
///
/// ```
///             down, slow, paused or stopped              the budget is spent
///   DIRECT ─────────────────────────────────▶ BACKLOG ───────────────────────▶ HOLDING THE LOG
///          ◀─────────────────────────────────         ◀───────────────────────
///            the link has been given it all             the log is read again
/// ```
///
/// Batches go into the backlog in order, those in flight too, so that the source's log is released.
/// One in flight is not sent again unless its link fails.
final class Delivery implements AutoCloseable {

  private static final Duration IDLE = Duration.ofSeconds(1);
  final Inbox inbox;
  final GroupStatus status;

  private final Uplink uplink;
  private final Backlog backlog;
  private final Budget budget;
  private final Spill spill;
  private final Queue<Runnable> errands = new ConcurrentLinkedQueue<>();
  private final Thread thread;
  private volatile boolean paused;
  private volatile boolean stopped;
  private volatile boolean closing;

  Delivery(
      GroupEvents events,
      Vertx vertx,
      BacklogStore store,
      Supplier<String> writerName,
      Budget budget,
      GroupStatus status) {
    this.inbox = new Inbox(events.group().name(), events, status);
    this.status = status;
    this.uplink = new Uplink(vertx, inbox, status, writerName);
    this.backlog = new Backlog(store, budget, status);
    this.budget = budget;
    this.spill = new Spill(inbox, uplink, backlog, budget, status, () -> stopped = true);
    this.thread = Thread.ofVirtual().name("group-" + events.group().name()).unstarted(this::run);
  }

  void start(boolean startPaused) {
    paused = startPaused;
    thread.start();
  }

  /// A group that cannot even store its events. It keeps the source's log until it is dropped.
  void startHolding(Failure reason) {
    stopped = true;

    status.condition().report(reason);
    inbox.hold();
    start(true);
  }

  /// Sends nothing new once it returns.
  void pause() {
    paused = true;
    inbox.updateAndRing(() -> inbox.direct = null);
  }

  /// Goes on after a pause, a refusal or a cut-off.
  void resume() {
    if (backlog.gap() != null) {
      withBacklog(() -> {
        backlog.rejoin();
        return 0;
      });
    }
    paused = false;
    stopped = false;
    inbox.alarm.ring();
  }

  boolean isStopped() {
    return stopped || backlog.gap() != null;
  }

  /// Changes the stored events, on the group's thread and with nothing in flight left unstored.
  long withBacklog(LongSupplier change) {
    var result = new CompletableFuture<Long>();
    errands.add(() -> {
      try {
        long count = change.getAsLong();
        backlog.refresh();
        result.complete(count);
      } catch (RuntimeException e) {
        result.completeExceptionally(e);
      }
    });
    inbox.alarm.ring();
    return Uni.createFrom()
        .completionStage(result)
        .ifNoItem()
        .after(Duration.ofMinutes(1))
        .failWith(() ->
            Failure.passing(
                "The group has not got to the request yet, and will carry it out when it does."))
        .await()
        .indefinitely();
  }

  /// Begins to close.
  void stop() {
    closing = true;
    inbox.alarm.ring();
  }

  @Override
  public void close() {
    stop();
    Signal.join(thread);
  }

  private void run() {
    Duration rest;
    do {
      try {
        step();
        rest = nextRest();
      } catch (RuntimeException e) {
        // The home database failed. A write may have gone through without its reply.
        status.condition().report(e);
        uplink.fail();
        inbox.update(() -> inbox.backlogUnknown = true);
        rest = IDLE;
      }
    } while (!closing && inbox.alarm.sleep(rest));
    finish();
  }

  private Duration nextRest() {
    synchronized (inbox) {
      boolean reconnecting = uplink.link() == null && !paused && !stopped;
      return reconnecting || inbox.window.oldest().isPresent() ? Spill.GATHER : IDLE;
    }
  }

  private void finish() {
    // Chunks that are in flight would be sent again at the next start.
    Instant patientUntil = Instant.now().plus(IDLE);
    while (!isLinkIdle()
        && Instant.now().isBefore(patientUntil)
        && inbox.alarm.sleep(Spill.GATHER)) {}
    try {
      deleteDelivered();
    } catch (Failure _) {
      // Those chunks are sent again at the next start.
    }
    uplink.close();
    inbox.hold();
    backlog.forget();
  }

  private void step() {
    if (inbox.stopRequest.get() instanceof Failure reason) {
      stopped = true;
      status.condition().report(reason);
      uplink.close();
      inbox.stopRequest.set(null);
    }
    if (takeBacklogUnknown()) {
      backlog.refresh();
    }
    deleteDelivered();
    connect();
    inbox.delivering = !paused && !isStopped() && !uplink.isTroubled();
    Link link = uplink.link();
    if (link != null && !paused) {
      setAsideRefused(link);
      drain(link);
    }
    if (!errands.isEmpty() || spill.isDue(paused || isStopped())) {
      spill.run();
    }
    while (errands.poll() instanceof Runnable errand) {
      errand.run();
      inbox.alarm.ring();
    }
    if (!stopped && inbox.intake() == Intake.HOLDING && spill.hasRoomAgain()) {
      inbox.askAgain();
    }
    if (backlog.gap() instanceof String gap) {
      status.condition().report(Failure.gap(gap));
    } else if (!stopped && !uplink.isTroubled() && inbox.intake() == Intake.OPEN) {
      status.condition().clear();
    }
    inbox.backlogSince(backlog.oldestCommitMicros());
  }

  private boolean takeBacklogUnknown() {
    synchronized (inbox) {
      boolean unknown = inbox.backlogUnknown;
      inbox.backlogUnknown = false;
      return unknown;
    }
  }

  private void connect() {
    try {
      // A pause lets what is in flight land, so that it is not sent twice.
      if (stopped || (paused && isLinkIdle())) {
        uplink.close();
      } else {
        uplink.maintain();
      }
    } catch (RuntimeException e) {
      uplink.fail();
      stopped = e instanceof Failure failure && failure.kind() == Failure.Kind.REFUSED;
      if (backlog.gap() == null) {
        status.condition().report(e);
      }
    }
  }

  private boolean isLinkIdle() {
    synchronized (inbox) {
      return !(uplink.link() instanceof Link link) || link.isIdle();
    }
  }

  private void deleteDelivered() {
    if (uplink.link() instanceof Link link) {
      long id;
      long micros;
      synchronized (inbox) {
        id = link.deliveredChunk;
        micros = link.deliveredMicros;
      }
      backlog.deleteThrough(id, micros);
    }
  }

  private void setAsideRefused(Link link) {
    Flight flight;
    List<Channel.Refusal> refusals;
    synchronized (inbox) {
      flight = link.refused().orElse(null);
      refusals = flight == null ? null : flight.refusals;
    }
    if (flight == null || refusals == null) {
      return;
    }
    var reasons =
        refusals.stream()
            .collect(
                Collectors.toMap(
                    Channel.Refusal::index, Channel.Refusal::reason, (first, _) -> first));
    var index = new AtomicInteger();
    flight.events.forEach(event -> {
      if (reasons.get(index.getAndIncrement()) instanceof String reason
          && !backlog.setAside(event, reason, flight.commitMicros)) {
        stopped = true;
        throw Failure.refused(
            "The budget has no room for a dead letter.\nReplay or discard dead letters, or raise backlog.budget, then resume the group.");
      }
    });
    status
        .condition()
        .note(
            "DEAD_LETTER",
            "%d event(s) set aside. %s".formatted(reasons.size(), refusals.getFirst().reason()));
    inbox.update(() -> link.answer(flight, List.of()));
  }

  /// Gives the link the backlog while it has room, and then the batches as they come.
  private void drain(Link link) {
    long sent;
    synchronized (inbox) {
      if (inbox.direct != null
          || inbox.backlogUnknown
          || !link.hasRoom(budget.readShare())
          || link.isOverdue()
          || paused) {
        return;
      }
      sent = link.sentChunk;
      if (sent >= backlog.lastId()) {
        if (backlog.gap() == null) {
          inbox.goDirect(link);
          inbox.askAgain();
        }
        return;
      }
    }
    List<StoredChunk> chunks = backlog.after(sent);
    inbox.updateAndRing(() -> {
      for (StoredChunk chunk : chunks) {

        link.assign(
            link.send(
                new Chunk(chunk.bytes()), chunk.bytes().length, chunk.oldestCommitMicros(), null),
            chunk.id());
      }
      inbox.backlogUnknown |= chunks.isEmpty();
    });
  }
}
