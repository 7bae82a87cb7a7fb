package dev.tailrace.task;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Where a graph stands, which is kept in its root's row.
///
/// @param nextTime the next tick, or the earliest time at which a trigger may fire
/// @param failures graph runs that have failed in a row
/// @param group the graph run that is running, or else the last one
/// @param waiting the graph run that `EXECUTE TASK` has asked for
record Progress(
    @Nullable Instant nextTime,
    int failures,
    @Nullable UUID group,
    boolean running,
    @Nullable UUID waiting) {

  Progress withNextTime(@Nullable Instant time) {
    return new Progress(time, failures, group, running, waiting);
  }

  Progress started(UUID id) {
    return new Progress(nextTime, failures, id, true, id.equals(waiting) ? null : waiting);
  }

  Progress ended(int failuresInARow) {
    return new Progress(nextTime, failuresInARow, group, false, waiting);
  }
}
