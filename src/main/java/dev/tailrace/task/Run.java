package dev.tailrace.task;

import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// One attempt at one task, as planning sees it.
///
/// @param consumed whether it moved a stream's offset
record Run(
    UUID task,
    int attempt,
    Origin origin,
    State state,
    Instant scheduled,
    @Nullable Instant completed,
    boolean consumed) {

  enum Origin {
    SCHEDULE,
    TRIGGER,
    EXECUTE_TASK,
    AUTOMATIC_RETRY,
    MANUAL_RETRY
  }

  enum State {
    SCHEDULED,
    EXECUTING,
    SUCCEEDED,
    SKIPPED,
    FAILED,
    FAILED_AND_AUTO_SUSPENDED,
    CANCELLED
  }

  static Run scheduled(UUID task, int attempt, Origin origin, Instant at) {
    return new Run(task, attempt, origin, State.SCHEDULED, at, null, false);
  }

  boolean hasEnded() {
    return completed != null;
  }

  boolean hasFailed() {
    return state == State.FAILED || state == State.FAILED_AND_AUTO_SUSPENDED;
  }
}
