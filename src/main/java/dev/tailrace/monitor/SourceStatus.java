package dev.tailrace.monitor;

import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.store.JournalStore.Scan;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// How one source is doing. Its capture writes it; anyone may read it.
public final class SourceStatus {

  private final String name;
  private final Condition condition;
  private final Condition streams;
  private volatile int staleStreams;

  private volatile boolean capturing;
  private volatile long retainedBytes;
  private @Nullable Scan scan;

  SourceStatus(String name, Condition condition, Condition streams) {
    this.streams = streams;

    this.name = name;
    this.condition = condition;
  }

  /// The log is being read, and holds every selected table.
  public void capturing() {
    capturing = true;
    condition.clear();
  }

  public void failed(Throwable error) {
    capturing = false;
    condition.report(error);
  }

  /// Records something that needs a user's eye, and does not stop the source.
  public void note(String kind, String message) {
    condition.note(kind, message);
  }

  public void retained(long bytes) {
    retainedBytes = bytes;
  }

  /// Adds a batch to the scan session that is under way.
  public synchronized void scanned(ChangeBatch batch) {
    List<Change> changes = batch.changes();
    if (changes.isEmpty()) {
      return;
    }
    long transactions = scan == null ? 0 : scan.transactions();
    for (Change change : changes) {
      transactions += change.ordinal() == 1 ? 1 : 0;
    }
    Instant now = Instant.now();
    scan =
        new Scan(
            name,
            scan == null ? now : scan.start(),
            now,
            scan == null ? changes.getFirst().transaction().commit() : scan.startPosition(),
            batch.end().position().commit(),
            Instant.EPOCH.plus(changes.getLast().transaction().commitMicros(), ChronoUnit.MICROS),
            transactions,
            changes.size() + (scan == null ? 0 : scan.changes()));
  }

  /// Whether its changes are being written for streams.
  public Condition streams() {
    return streams;
  }

  public void staleStreams(int count) {
    staleStreams = count;
  }

  public int staleStreams() {
    return staleStreams;
  }

  public boolean isCapturing() {
    return capturing;
  }

  public long retainedBytes() {
    return retainedBytes;
  }

  public Optional<String> problem() {
    return condition.problem();
  }

  synchronized @Nullable Scan takeScan() {
    Scan ended = scan;
    scan = null;
    return ended;
  }
}
