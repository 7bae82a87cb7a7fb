package dev.tailrace.store;

import dev.tailrace.change.Failure;
import java.time.Duration;

/// This replica's lease, by its own clock, which runs out no later than by the home's. A process
/// that wakes from a freeze so knows to do nothing before it has asked.
public final class Lease {
  public static final Duration LENGTH = Duration.ofSeconds(6);

  private volatile long renewedAt = System.nanoTime() - LENGTH.toNanos();

  /// @param askedAt by [System#nanoTime], from before the renewal was sent
  public void renewed(long askedAt) {
    renewedAt = askedAt;
  }

  public void lost() {
    renewedAt = System.nanoTime() - LENGTH.toNanos();
  }

  public void require() {
    if (System.nanoTime() - renewedAt >= LENGTH.toNanos()) {
      throw Failure.passing("This replica's lease has run out, so it waits for the home database.");
    }
  }
}
