package dev.tailrace.group;

import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.event.EventBatch;
import dev.tailrace.store.SnapshotStore;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// The batches that a group has taken and not made durable, oldest first. A batch is durable once
/// it is acknowledged or in the backlog. Guarded by its [Inbox].
final class Window {

  /// Enough to keep the source sending while acknowledgements are on their way. In a small heap,
  /// more than 4 MB overflows a survivor space, and the collector then takes a fifth of the time.
  static final long MAX_BYTES = Runtime.getRuntime().maxMemory() < (100 << 20) ? 4 << 20 : 14 << 20;

  /// A snapshot can fill the window faster than any destination empties it, and the collector
  /// copies all that waits.
  private static final long SNAPSHOT_BYTES = Math.min(MAX_BYTES, 6 << 20);

  private static final Duration BRISK = Duration.ofMillis(250);

  static final class Entry {
    final ChangeBatch batch;

    /// Under the options that held when the batch was taken, so that a mask outlasts its table's
    /// removal.
    final EventBatch events;

    final long takenAt = System.nanoTime();

    /// Its sending on a link, if it has been sent.
    @Nullable Flight flight;

    /// A snapshot's progress that has to be stored with the batch, before that is sent.
    final SnapshotStore.@Nullable Progress progress;

    private Entry(ChangeBatch batch, EventBatch events, SnapshotStore.@Nullable Progress progress) {
      this.progress = progress;
      this.events = events;
      this.batch = batch;
    }

    private long snapshotBytes() {
      return batch.snapshot() ? batch.bytes() : 0;
    }

    long oldestCommitMicros() {
      return batch.changes().getFirst().transaction().commitMicros();
    }
  }

  private final Deque<Entry> entries = new ArrayDeque<>();
  private long bytes;
  private long snapshotBytes;
  private int withProgress;
  private @Nullable Checkpoint durable;

  Entry add(ChangeBatch batch, EventBatch events, SnapshotStore.@Nullable Progress progress) {
    var entry = new Entry(batch, events, progress);
    withProgress += progress == null ? 0 : 1;
    entries.add(entry);
    bytes += batch.bytes();
    snapshotBytes += entry.snapshotBytes();
    return entry;
  }

  /// Counts a batch as durable, but only if it is the oldest, so that [#durable] passes no gap.
  void release(Entry entry) {
    if (entry.equals(entries.peek())) {
      entries.remove();
      bytes -= entry.batch.bytes();
      snapshotBytes -= entry.snapshotBytes();
      durable = entry.batch.end();
      withProgress -= entry.progress == null ? 0 : 1;
    }
  }

  List<Entry> entries() {
    return List.copyOf(entries);
  }

  Optional<Entry> oldest() {
    return Optional.ofNullable(entries.peek());
  }

  /// Lets go of the batches, without counting them as durable.
  void abandon() {
    entries.clear();
    withProgress = 0;
    bytes = 0;
    snapshotBytes = 0;
  }

  /// Whether a snapshot's rows could be added now without waiting long behind what is here.
  boolean isFlowing() {
    return bytes < SNAPSHOT_BYTES
        || (snapshotBytes < SNAPSHOT_BYTES
            && System.nanoTime() - entries.element().takenAt < BRISK.toNanos());
  }

  /// Whether a batch waits to be stored with its snapshot's progress.
  boolean hasProgress() {
    return withProgress > 0;
  }

  boolean isFull() {
    return bytes >= MAX_BYTES;
  }

  Optional<Checkpoint> durable() {
    return Optional.ofNullable(durable);
  }
}
