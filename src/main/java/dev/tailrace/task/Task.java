package dev.tailrace.task;

import dev.tailrace.change.TableName;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// A task as planning sees it, without its SQL.
record Task(
    UUID id,
    TableName name,
    UUID rootId,
    List<UUID> predecessors,
    @Nullable UUID finalizes,
    boolean resumed,
    Policy policy) {

  /// How a root's graph is started, retried and given up.
  ///
  /// @param suspendAfter 0 for never
  record Policy(
      @Nullable Schedule schedule, int suspendAfter, int retryAttempts, Duration triggerInterval) {}

  boolean isRoot() {
    return id.equals(rootId);
  }

  boolean isFinalizer() {
    return finalizes != null;
  }
}
