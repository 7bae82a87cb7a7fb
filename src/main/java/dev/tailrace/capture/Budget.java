package dev.tailrace.capture;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/// The bytes that all backlogs, dead letters and change rows may take in the home database.
public final class Budget {

  /// What all groups together hold in memory of their backlogs, or a chunk each where that is more.
  private static final long READ_BYTES = 8 << 20;

  private final AtomicInteger backlogs = new AtomicInteger();
  private final long limit;
  private final AtomicLong used = new AtomicLong();
  private volatile long usedElsewhere;

  public Budget(long limit) {
    this.limit = limit;
  }

  public long limit() {
    return limit;
  }

  /// By all replicas, as far as this one knows.
  public long used() {
    return used.get() + usedElsewhere;
  }

  public long usedHere() {
    return used.get();
  }

  public void setUsedElsewhere(long bytes) {
    usedElsewhere = bytes;
  }

  /// Counts the groups that have a backlog.
  public void countBacklogs(int change) {
    backlogs.addAndGet(change);
  }

  /// How much of its backlog one group may read at once. It holds up to twice that.
  public long readShare() {
    return READ_BYTES / 2 / Math.max(2, backlogs.get());
  }

  public boolean hasRoom(long bytes) {
    return used() + bytes <= limit;
  }

  public boolean tryTake(long bytes) {
    if (used.addAndGet(bytes) + usedElsewhere <= limit) {
      return true;
    }
    used.addAndGet(-bytes);
    return false;
  }

  /// Counts bytes that are stored already, or that are gone.
  public void adjust(long bytes) {
    used.addAndGet(bytes);
  }

  /// Whether enough is free to be worth reading the log again for something that did not fit.
  public boolean hasAmpleRoom(long wanted) {
    return limit - used() >= Math.max(2 * wanted, limit / 4);
  }
}
