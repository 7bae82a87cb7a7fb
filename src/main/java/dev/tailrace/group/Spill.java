package dev.tailrace.group;

import dev.tailrace.capture.Budget;
import dev.tailrace.change.Failure;
import dev.tailrace.monitor.GroupStatus;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/// Moves a group's window into its backlog when the destination does not take it in time. It
/// belongs to the group's own thread.
final class Spill {
  /// How long a batch may keep the source's other groups waiting, and how long it may wait at all.
  private static final Duration BLOCKING = Duration.ofSeconds(1);

  private static final Duration WAITING = Duration.ofSeconds(5);

  /// A trickle of changes gathers for this long, so that a chunk is worth its row.
  static final Duration GATHER = Duration.ofMillis(100);

  private static final long CHUNK_BYTES = 1 << 20;

  private enum Stored {
    YES,
    /// There is no room, but the destination may yet take the batches, which is better than reading
    /// the log again.
    NOT_YET,
    /// The batches have to stay in the source's log.
    NO
  }

  private final Inbox inbox;
  private final Uplink uplink;
  private final Backlog backlog;
  private final Budget budget;
  private final GroupStatus status;
  private final Runnable stopGroup;

  /// The size of the chunk that did not fit the budget.
  private long unstoredBytes;

  Spill(
      Inbox inbox,
      Uplink uplink,
      Backlog backlog,
      Budget budget,
      GroupStatus status,
      Runnable stopGroup) {
    this.inbox = inbox;
    this.uplink = uplink;
    this.backlog = backlog;
    this.budget = budget;
    this.status = status;
    this.stopGroup = stopGroup;
  }

  /// Whether it is worth reading the log again for what did not fit.
  boolean hasRoomAgain() {
    return budget.hasAmpleRoom(unstoredBytes);
  }

  /// @param halted whether the group is paused or stopped
  boolean isDue(boolean halted) {
    synchronized (inbox) {
      if (!(inbox.window.oldest().orElse(null) instanceof Window.Entry oldest)) {
        return false;
      }
      if (inbox.window.hasProgress()) {
        return true;
      }
      boolean behind =
          inbox.direct == null && (halted || uplink.isTroubled() || status.backlog().events() > 0);
      Duration patience =
          behind
              ? (oldest.batch.live() && !inbox.window.isFull() ? GATHER : Duration.ZERO)
              : inbox.window.isFull() && budget.hasRoom(CHUNK_BYTES) ? BLOCKING : WAITING;
      return System.nanoTime() - oldest.takenAt >= patience.toNanos();
    }
  }

  void run() {
    Deque<Window.Entry> entries;
    synchronized (inbox) {
      inbox.direct = null;
      entries = new ArrayDeque<>(inbox.window.entries());
    }
    while (!entries.isEmpty()) {
      var part = new ArrayList<>(List.of(entries.remove()));
      boolean inFlight = isInFlight(part.getFirst());
      for (long bytes = part.getFirst().batch.bytes();
          bytes < CHUNK_BYTES
              && part.getLast().progress == null
              && entries.peek() instanceof Window.Entry next
              && next.progress == null
              && isInFlight(next) == inFlight;
          bytes += next.batch.bytes()) {
        part.add(entries.remove());
      }
      Stored stored = store(part, inFlight);
      if (stored == Stored.NO) {
        inbox.hold();
      }
      if (stored != Stored.YES) {
        return;
      }
    }
  }

  private boolean isInFlight(Window.Entry entry) {
    return entry.flight != null && entry.flight.link.equals(uplink.link());
  }

  private Stored store(List<Window.Entry> part, boolean inFlight) {
    if (backlog.gap() != null) {
      inbox.update(() -> part.forEach(inbox.window::release));
      return Stored.YES;
    }
    Chunk chunk;
    try {
      chunk = Chunk.of(sink -> part.forEach(entry -> entry.events.forEach(sink)));
    } catch (Failure failure) {
      if (failure.kind() != Failure.Kind.TRANSIENT) {
        stopGroup.run();
      }
      status.condition().report(failure);
      return Stored.NO;
    }
    if (!backlog.append(chunk, part.getFirst().oldestCommitMicros(), part.getLast())) {
      if (part.getLast().progress != null) {
        // The snapshot reads these rows again. They are no reason to hold the log, or to cut the
        // group off.
        inbox.update(() -> part.forEach(inbox.window::release));
        return Stored.YES;
      }
      if (inFlight
          && !uplink.isTroubled()
          && System.nanoTime() - part.getFirst().takenAt < WAITING.toNanos()) {
        return Stored.NOT_YET;
      }
      if (inbox.events().group().onBudgetSpent() == GroupDefinition.OnBudgetSpent.CUT_OFF) {
        backlog.cutOff(part.getFirst().oldestCommitMicros());
        return store(part, inFlight);
      }
      unstoredBytes = chunk.bytes().length;
      status
          .condition()
          .note(
              "BUDGET",
              "The backlog's budget is spent, so the source now keeps its log for this group. Mend the destination, or raise backlog.budget.");
      return Stored.NO;
    }
    inbox.update(() -> {
      if (inFlight && chunk.events() > 0 && part.getLast().flight instanceof Flight last) {
        last.link.assign(last, backlog.lastId());
      }
      if (part.getLast().progress != null) {
        inbox.storedProgress = part.getLast().progress;
      }
      part.forEach(inbox.window::release);
    });
    return Stored.YES;
  }
}
