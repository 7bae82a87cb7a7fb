package dev.tailrace.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.capture.Budget;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.monitor.GroupStatus;
import dev.tailrace.store.BacklogStore;
import dev.tailrace.store.BacklogStore.Size;
import dev.tailrace.store.BacklogStore.StoredChunk;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One group's stored events, counted against the budget. It belongs to the group's own thread.
final class Backlog {

  private final BacklogStore store;
  private final Budget budget;
  private final GroupStatus status;
  private Size waiting = Size.NONE;
  private Size dead = Size.NONE;
  private long lastId;
  private long oldestCommitMicros;
  private long deletedThrough;
  private volatile @Nullable String gap;

  Backlog(BacklogStore store, Budget budget, GroupStatus status) {
    this.store = store;
    this.budget = budget;
    this.status = status;
  }

  /// Reads what is stored, which an earlier owner or a write with a lost reply may have changed.
  void refresh() {
    BacklogStore.Summary summary = store.summary();
    gap = summary.gap();
    lastId = summary.lastId();
    oldestCommitMicros = summary.oldestCommitMicros();
    deletedThrough = 0;
    resize(summary.waiting(), summary.dead());
  }

  /// What is missing, while the group is cut off and so discards its changes. Any thread may ask.
  @Nullable String gap() {
    return gap;
  }

  void cutOff(long commitMicros) {
    String missing =
        "The budget was spent, so the group is cut off. Changes committed from %s until it is resumed are not sent.\nMend the destination, resume the group, and reload its consumers' copies."
            .formatted(Instant.EPOCH.plus(commitMicros, ChronoUnit.MICROS));
    store.setGap(missing);
    gap = missing;
  }

  void rejoin() {
    store.setGap(null);
    status
        .condition()
        .note("GAP", "The group is no longer cut off. Changes committed from now on are sent.");
  }

  long lastId() {
    return lastId;
  }

  /// No later than the oldest waiting event's commit, or 0 if none waits.
  long oldestCommitMicros() {
    return waiting.events() > 0 ? oldestCommitMicros : 0;
  }

  /// Returns false if the budget has no room for it.
  ///
  /// @param last the chunk's last batch
  boolean append(Chunk chunk, long commitMicros, Window.Entry last) {
    return chunk.events() == 0
        || withinBudget(
            chunk,
            () -> {
              lastId =
                  last.progress == null
                      ? store.append(chunk.events(), commitMicros, chunk.bytes())
                      : store.append(
                          chunk.events(),
                          commitMicros,
                          chunk.bytes(),
                          last.progress,
                          last.batch.end());
              oldestCommitMicros = waiting.events() > 0 ? oldestCommitMicros : commitMicros;
              resize(waiting.plus(new Size(chunk.events(), chunk.bytes().length)), dead);
            });
  }

  /// Returns false if the budget has no room for it.
  boolean setAside(EncodedEvent event, String reason, long commitMicros) {
    Chunk chunk = Chunk.of(sink -> sink.accept(event));
    String key = event.key() instanceof byte[] text ? new String(text, UTF_8) : null;
    return withinBudget(
        chunk,
        () -> {
          store.addDeadLetter(event.table().toString(), key, reason, commitMicros, chunk.bytes());
          resize(waiting, dead.plus(new Size(1, chunk.bytes().length)));
        });
  }

  List<StoredChunk> after(long id) {
    return store.after(id, budget.readShare());
  }

  /// @param commitMicros that of the last chunk delivered
  void deleteThrough(long id, long commitMicros) {
    if (id > deletedThrough) {
      resize(waiting.minus(store.deleteThrough(id)), dead);
      deletedThrough = id;
      oldestCommitMicros = commitMicros;
    }
  }

  /// The rows have been deleted with their group.
  void forget() {
    resize(Size.NONE, Size.NONE);
  }

  private boolean withinBudget(Chunk chunk, Runnable write) {
    if (!budget.tryTake(chunk.bytes().length)) {
      return false;
    }
    try {
      write.run();
      return true;
    } finally {
      budget.adjust(-chunk.bytes().length);
    }
  }

  private void resize(Size nowWaiting, Size nowDead) {
    budget.adjust(nowWaiting.plus(nowDead).minus(waiting.plus(dead)).bytes());
    budget.countBacklogs(Long.signum(nowWaiting.events()) - Long.signum(waiting.events()));
    waiting = nowWaiting;
    dead = nowDead;
    status.stored(waiting, dead);
  }
}
