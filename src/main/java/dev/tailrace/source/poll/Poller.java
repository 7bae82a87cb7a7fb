package dev.tailrace.source.poll;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Signal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A virtual thread that polls each table when it is due, one at a time. The times are kept at
/// home, so a restart neither brings a poll forward nor puts it off.
final class Poller implements AutoCloseable {
  private final Poll poll;
  private final Roster roster;
  private final Alarm written;
  private final Signal closing = new Signal();
  private final Thread thread = Thread.ofVirtual().name("poller").unstarted(this::run);
  private volatile @Nullable RuntimeException failure;

  /// @param written rung when the log may have grown
  Poller(Poll poll, Roster roster, Alarm written) {
    this.poll = poll;
    this.roster = roster;
    this.written = written;
  }

  void start() {
    thread.start();
  }

  /// Throws what has ended it.
  void requireRunning() {
    if (failure instanceof RuntimeException cause) {
      throw cause;
    }
  }

  /// Does not wait: a poll that is being stored either commits whole or not at all.
  @Override
  public void close() {
    closing.raise();
    thread.interrupt();
  }

  private void run() {
    try {
      while (!closing.await(round())) {}
    } catch (RuntimeException e) {
      failure = closing.isRaised() ? null : e;
    }
  }

  /// Returns the time until the next table is due.
  private Duration round() {
    Polling polling = poll.origin().polling();
    Duration rest = polling.interval();
    for (PolledTable table : roster.tables()) {
      if (table.layout() != null && !closing.isRaised()) {
        if (table.isDue(polling)) {
          poll.run(table);
          written.ring();
        }
        rest = Collections.min(List.of(rest, polling.interval().minus(table.idle())));
      }
    }
    return rest;
  }
}
