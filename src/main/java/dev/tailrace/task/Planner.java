package dev.tailrace.task;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;

/// Decides a graph's next step. It reads no clock and no database.
record Planner(GraphRun graph, Progress progress, Instant now) {

  /// A trigger whose run failed or consumed nothing is likely to be true still.
  private static final Duration FRUITLESS_PAUSE = Duration.ofSeconds(1);

  /// @param triggered whether the root's `WHEN` has just been found true
  /// @param fresh the id for a graph run, should one start
  Plan next(boolean triggered, UUID fresh) {
    return progress.running() ? carryOn() : start(triggered, fresh);
  }

  /// Starts the last graph run again, from the tasks that failed or were cancelled. The plan has no
  /// runs if there are no such tasks.
  Plan retryLast() {
    List<Task> tasks = graph.toRetry(run -> run.hasFailed() || run.state() == Run.State.CANCELLED);
    if (progress.running() || tasks.isEmpty()) {
      return Plan.of(progress, List.of());
    }
    return Plan.of(
        progress.started(requireNonNull(progress.group())),
        runs(tasks, graph.attempt() + 1, Run.Origin.MANUAL_RETRY));
  }

  private Plan start(boolean triggered, UUID fresh) {
    Task root = graph.root();
    Progress ticked = skipTicksUntil(now);
    Instant due = progress.nextTime();
    if (progress.waiting() instanceof UUID asked) {
      return startRoot(ticked.started(asked), Run.Origin.EXECUTE_TASK, now);
    }
    if (root.resumed() && root.policy().schedule() != null && due != null && !due.isAfter(now)) {
      return startRoot(ticked.started(fresh), Run.Origin.SCHEDULE, due);
    }
    if (root.resumed()
        && root.policy().schedule() == null
        && triggered
        && (due == null || !due.isAfter(now))) {
      return startRoot(
          progress.started(fresh).withNextTime(now.plus(root.policy().triggerInterval())),
          Run.Origin.TRIGGER,
          now);
    }
    return Plan.of(ticked, List.of());
  }

  private Plan startRoot(Progress started, Run.Origin origin, Instant at) {
    return Plan.of(started, List.of(Run.scheduled(graph.root().id(), 1, origin, at)));
  }

  private Plan carryOn() {
    List<Task> children = graph.readyChildren();
    if (!children.isEmpty() || graph.isBusy()) {
      return join(children);
    }
    if (graph.hasFailed() && graph.automaticRetries() < graph.root().policy().retryAttempts()) {
      return Plan.of(
          progress,
          runs(graph.toRetry(Run::hasFailed), graph.attempt() + 1, Run.Origin.AUTOMATIC_RETRY));
    }
    List<Task> finalizer = graph.dueFinalizer();
    return finalizer.isEmpty() ? end() : join(finalizer);
  }

  /// Adds tasks to the attempt that is under way.
  private Plan join(List<Task> tasks) {
    return Plan.of(progress, runs(tasks, graph.attempt(), graph.runs().getLast().origin()));
  }

  private Plan end() {
    Task root = graph.root();
    boolean failed = graph.hasFailed();
    int failures =
        failed ? progress.failures() + 1 : graph.hasSucceeded(root) ? 0 : progress.failures();
    int limit = root.policy().suspendAfter();
    if (failed && root.resumed() && limit > 0 && failures >= limit) {
      return new Plan(progress.ended(failures).withNextTime(null), List.of(), true);
    }
    Instant end =
        graph.runs().stream()
            .map(run -> requireNonNull(run.completed()))
            .max(Comparator.naturalOrder())
            .orElse(now);
    Progress ended = skipTicksUntil(end).ended(failures);
    if (root.policy().schedule() == null
        && (failed || graph.runs().stream().noneMatch(Run::consumed))) {
      Instant rested = end.plus(FRUITLESS_PAUSE);
      ended =
          ended.nextTime() instanceof Instant later && later.isAfter(rested)
              ? ended
              : ended.withNextTime(rested);
    }
    return Plan.of(ended, List.of());
  }

  /// A schedule that has no tick yet counts from the given time.
  private Progress skipTicksUntil(Instant time) {
    Instant tick = requireNonNullElse(progress.nextTime(), time);
    return graph.root().resumed()
            && graph.root().policy().schedule() instanceof Schedule schedule
            && !tick.isAfter(time)
        ? progress.withNextTime(schedule.next(tick, time).orElseThrow())
        : progress;
  }

  private List<Run> runs(List<Task> tasks, int attempt, Run.Origin origin) {
    return tasks.stream().map(task -> Run.scheduled(task.id(), attempt, origin, now)).toList();
  }
}
