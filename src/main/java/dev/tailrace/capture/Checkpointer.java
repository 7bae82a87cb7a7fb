package dev.tailrace.capture;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.source.LogReader;
import dev.tailrace.store.Ownership;
import dev.tailrace.store.StoredSource;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/// Stores progress in the home database. Only what it has stored may be confirmed to the source.
final class Checkpointer {

  /// A checkpoint in the source's own server is itself a write that moves the log on. So a position
  /// that moved with no change to deliver is stored only now and then.
  private static final Duration IDLE_INTERVAL = Duration.ofSeconds(10);

  private final Ownership ownership;
  private final FanOut fanOut;
  private final LogReader reader;
  private String history;
  private Checkpoint stored;
  private volatile Map<String, Checkpoint> durable;
  private long storedAt = System.nanoTime();

  Checkpointer(Ownership ownership, StoredSource.Progress start, FanOut fanOut, LogReader reader) {
    this.reader = reader;
    this.ownership = ownership;
    this.fanOut = fanOut;
    this.history = start.history();
    this.stored = start.checkpoint();
    this.durable = Map.of();
  }

  /// Whether a consumer will not be sent anything up to here again. Any thread may ask.
  boolean hasStored(String consumer, Checkpoint end) {
    return durable.get(consumer) instanceof Checkpoint reached && !end.isAfter(reached);
  }

  /// Stores the consumers' progress, if there is any, and returns the source's checkpoint.
  Checkpoint save() {
    FanOut.Progress now = fanOut.progress();
    Checkpoint slowest = stored.orLater(now.slowest());
    boolean idleAdvance =
        slowest.isAfter(stored) && System.nanoTime() - storedAt > IDLE_INTERVAL.toNanos();
    if (idleAdvance || !now.durable().equals(durable)) {
      var ahead = new HashMap<>(now.durable());
      ahead
          .entrySet()
          .removeIf(lane ->
              !lane.getValue().isAfter(slowest)
                  || lane.getValue().equals(durable.get(lane.getKey())));
      history = reader.bookmark(slowest.position().commit()).orElse(history);
      ownership.checkpoint(new StoredSource.Progress(history, slowest), ahead);
      stored = slowest;
      durable = now.durable();
      storedAt = System.nanoTime();
    }
    return stored;
  }
}
