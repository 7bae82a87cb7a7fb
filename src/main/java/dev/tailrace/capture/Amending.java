package dev.tailrace.capture;

import dev.tailrace.change.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Brings a scan's rows up to date with the changes that came while it ran.
interface Amending {
  /// The row as it is now, or null if it is gone.
  @Nullable Row apply(Row scanned);

  /// The rows that were changed or inserted, and that the scan did not have.
  List<Row> others();
}
