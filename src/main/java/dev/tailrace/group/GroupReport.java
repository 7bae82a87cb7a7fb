package dev.tailrace.group;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.monitor.GroupStatus;
import dev.tailrace.store.StoredGroup;
import org.jspecify.annotations.Nullable;

/// @param state `delivering`, `retrying`, `paused`, `stopped`, or `waiting` for a replica to run it
/// @param holdingLog whether the source keeps log that the group could not store
public record GroupReport(
    String name,
    String source,
    boolean fromFile,
    String state,
    @Nullable String problem,
    long events,
    double eventsPerSecond,
    double lagSeconds,
    long backlogEvents,
    long backlogBytes,
    long deadLetters,
    boolean holdingLog,
    JsonNode definition) {

  static GroupReport of(RunningGroup group) {
    StoredGroup stored = group.stored();
    GroupStatus status = group.delivery().status;
    String problem = status.condition().problem().orElse(null);
    String state =
        group.delivery().isStopped()
            ? "stopped"
            : stored.paused() || group.missing()
                ? "paused"
                : problem != null ? "retrying" : "delivering";
    return new GroupReport(
        stored.name(),
        stored.source(),
        stored.fromFile(),
        state,
        problem,
        status.events(),
        status.trend().eventsPerSecond(),
        status.lagSeconds(),
        status.backlog().events(),
        status.backlog().bytes(),
        status.deadLetters().events(),
        status.isHoldingLog(),
        stored.definition());
  }

  static GroupReport waiting(StoredGroup stored) {
    return new GroupReport(
        stored.name(),
        stored.source(),
        stored.fromFile(),
        "waiting",
        null,
        0,
        0,
        0,
        0,
        0,
        0,
        false,
        stored.definition());
  }
}
