package dev.tailrace.diff;

import dev.tailrace.change.Failure;
import java.util.function.BooleanSupplier;
import java.util.function.LongConsumer;

/// Counts the rows that both sides have read, and ends a diff that was closed.
final class Tally {
  private final LongConsumer listener;
  private final BooleanSupplier closed;
  private long rows;

  Tally(LongConsumer listener, BooleanSupplier closed) {
    this.listener = listener;
    this.closed = closed;
  }

  synchronized void add(long read) {
    check();
    rows += read;
    listener.accept(rows);
  }

  void check() {
    if (closed.getAsBoolean()) {
      throw Failure.passing("The diff was cancelled.");
    }
  }

  /// For rows that are read a second time.
  Tally uncounted() {
    return new Tally(_ -> {}, closed);
  }
}
