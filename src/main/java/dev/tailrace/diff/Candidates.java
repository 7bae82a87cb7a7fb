package dev.tailrace.diff;

import dev.tailrace.change.Row;
import org.jspecify.annotations.Nullable;

/// A way to find the rows that may differ. It leaves out only rows that both sides have, and
/// refuses a null or duplicate key before it gives any.
interface Candidates {
  /// Takes a row of either side, or one of each with the same key.
  interface Sink {
    void accept(@Nullable Row old, @Nullable Row now);
  }

  void find(Sink sink, Tally tally);
}
