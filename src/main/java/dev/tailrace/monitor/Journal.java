package dev.tailrace.monitor;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import dev.tailrace.store.JournalStore;
import dev.tailrace.store.JournalStore.LoggedError;
import dev.tailrace.store.JournalStore.Scan;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import org.jspecify.annotations.Nullable;

/// Writes errors and scan sessions to the home database, off the path of the changes. Errors about
/// the home itself wait here until it is back.
public final class Journal implements AutoCloseable {

  private static final Duration INTERVAL = Duration.ofSeconds(2);

  private final Monitor monitor;
  private final BlockingQueue<LoggedError> errors =
      new ArrayBlockingQueue<>(JournalStore.KEPT_ROWS);
  private final Signal closing = new Signal();
  private @Nullable JournalStore store;
  private @Nullable Thread thread;

  Journal(Monitor monitor) {
    this.monitor = monitor;
  }

  public synchronized void start(JournalStore target) {
    store = target;
    thread =
        Thread.ofVirtual()
            .name("journal")
            .start(() -> {
              boolean last;
              do {
                last = closing.await(INTERVAL);
                flush(target);
              } while (!last);
            });
  }

  public List<JsonNode> errors(int limit, long offset) {
    return read(JournalStore.View.ERRORS, limit, offset);
  }

  public List<JsonNode> scanSessions(int limit, long offset) {
    return read(JournalStore.View.SCAN_SESSIONS, limit, offset);
  }

  public List<JsonNode> tables(int limit, long offset) {
    return read(JournalStore.View.TABLES, limit, offset);
  }

  @Override
  public void close() {
    closing.raise();
    if (thread != null) {
      Signal.join(thread);
    }
  }

  /// When the queue is full, the log still has the error.
  void add(LoggedError error) {
    var _ = errors.offer(error);
  }

  public void flush() {
    if (store != null) {
      flush(store);
    }
  }

  /// Includes what has happened up to now.
  private List<JsonNode> read(JournalStore.View view, int limit, long offset) {
    JournalStore target = requireNonNull(store);
    flush(target);
    return target.read(view, limit, offset);
  }

  private synchronized void flush(JournalStore target) {
    try {
      while (errors.peek() instanceof LoggedError error) {
        target.add(error);
        errors.remove();
      }
      for (SourceStatus source : monitor.sources().values()) {
        if (source.takeScan() instanceof Scan scan) {
          target.add(scan);
        }
      }
    } catch (Failure _) {
      // The sources report a home that is down.
    }
  }
}
