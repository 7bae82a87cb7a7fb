package dev.tailrace.task;

import dev.tailrace.settings.Settings;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What `CREATE TASK` says, checked as far as it can be without looking at other tasks.
record Definition(
    List<String> statements,
    @Nullable String condition,
    @Nullable String schedule,
    List<Settings> after,
    Settings finalizes,
    long timeoutMillis,
    int suspendAfter,
    int retryAttempts,
    int triggerSeconds,
    @Nullable String comment,
    @Nullable String warehouse) {

  private static final Duration WEEK = Duration.ofDays(7);
  private static final int MAX_TEXT = 1_000_000;

  static Definition of(Settings request) {
    request.allowOnly(
        "name",
        "replace",
        "if-not-exists",
        "schedule",
        "when",
        "after",
        "finalize",
        "statements",
        "comment",
        "user-task-timeout-ms",
        "suspend-task-after-num-failures",
        "task-auto-retry-attempts",
        "user-task-minimum-trigger-interval-in-seconds",
        "overlap-policy",
        "allow-overlapping-execution",
        "warehouse",
        "user-task-managed-initial-warehouse-size",
        "serverless-task-min-statement-size",
        "serverless-task-max-statement-size",
        "target-completion-interval");
    refuseOverlap(request);
    refuseMixedRoles(request);
    Settings schedule = request.get("schedule");
    if (!schedule.isAbsent()) {
      var _ = schedule.parse(Schedule::parse);
    }
    long timeout =
        request
            .get("user-task-timeout-ms")
            .number(Duration.ofHours(1).toMillis(), 0, WEEK.toMillis());
    return new Definition(
        statements(request.get("statements")),
        optional(request.get("when")),
        optional(schedule),
        request.get("after").items(),
        request.get("finalize"),
        timeout == 0 ? WEEK.toMillis() : timeout,
        (int) request.get("suspend-task-after-num-failures").number(10, 0, Integer.MAX_VALUE),
        (int) request.get("task-auto-retry-attempts").number(0, 0, 30),
        (int)
            request
                .get("user-task-minimum-trigger-interval-in-seconds")
                .number(0, 0, WEEK.toSeconds()),
        optional(request.get("comment")),
        optional(request.get("warehouse")));
  }

  /// The query that answers a `WHEN`. The line break ends a comment at the condition's end.
  static String query(String condition) {
    return "SELECT (" + condition + "\n) IS TRUE";
  }

  private static List<String> statements(Settings setting) {
    List<String> statements = setting.items().stream().map(Settings::text).toList();
    if (statements.isEmpty() || statements.stream().mapToLong(String::length).sum() > MAX_TEXT) {
      throw setting.invalid(
          "A task has at least one statement, and at most " + MAX_TEXT + " characters.");
    }
    return statements;
  }

  private static void refuseOverlap(Settings request) {
    String message =
        "Runs of one task never overlap, so only NO_OVERLAP is supported. Leave this option out.";
    Settings policy = request.get("overlap-policy");
    if (!policy.text("NO_OVERLAP").matches("(?i)NO[_-]OVERLAP")) {
      throw policy.invalid(message);
    }
    Settings allowed = request.get("allow-overlapping-execution");
    if (allowed.flag(false)) {
      throw allowed.invalid(message);
    }
  }

  private static void refuseMixedRoles(Settings request) {
    boolean follows = !request.get("after").items().isEmpty();
    boolean finalizes = !request.get("finalize").isAbsent();
    if (follows && finalizes) {
      throw request.get("finalize").invalid("A task has AFTER or FINALIZE, not both.");
    }
    for (String key : List.of("schedule", "task-auto-retry-attempts")) {
      if ((follows || finalizes) && !request.get(key).isAbsent()) {
        throw request
            .get(key)
            .invalid(
                "A task with AFTER or FINALIZE cannot have this option. Set it on the graph's root.");
      }
    }
  }

  private static @Nullable String optional(Settings setting) {
    return setting.isAbsent() ? null : setting.text();
  }
}
