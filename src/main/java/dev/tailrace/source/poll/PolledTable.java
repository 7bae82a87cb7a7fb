package dev.tailrace.source.poll;

import dev.tailrace.change.TableName;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/// A row of `tailrace.polled_tables`.
///
/// @param layout null until it has had its first poll
/// @param idle the time since its last poll ended, well or not
/// @param problem why that poll failed
record PolledTable(
    int number,
    TableName name,
    @Nullable RowLayout layout,
    boolean rowSecurity,
    long polls,
    Duration idle,
    @Nullable String problem) {

  long id() {
    return name.id();
  }

  boolean isDue(Polling polling) {
    return idle.compareTo(polling.interval()) >= 0;
  }
}
