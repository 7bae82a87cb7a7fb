package dev.tailrace.task;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;

/// A root and the tasks below it, with the runs that they have had in one graph run.
final class GraphRun {

  private final Task root;
  private final Map<UUID, Task> tasks = new LinkedHashMap<>();
  private final List<Run> runs;
  private final Map<UUID, Run> latest = new HashMap<>();

  GraphRun(List<Task> graph, List<Run> runs) {
    graph.forEach(task -> tasks.put(task.id(), task));
    this.root = graph.stream().filter(Task::isRoot).findAny().orElseThrow();
    this.runs = runs.stream().sorted(Comparator.comparingInt(Run::attempt)).toList();
    this.runs.stream()
        .filter(run -> tasks.containsKey(run.task()))
        .forEach(run -> latest.put(run.task(), run));
  }

  Task root() {
    return root;
  }

  List<Run> runs() {
    return runs;
  }

  boolean isBusy() {
    return !runs.stream().allMatch(Run::hasEnded);
  }

  boolean hasFailed() {
    return latest.values().stream().anyMatch(Run::hasFailed);
  }

  boolean hasSucceeded(Task task) {
    return latest.get(task.id()) instanceof Run run && run.state() == Run.State.SUCCEEDED;
  }

  int attempt() {
    return runs.isEmpty() ? 1 : runs.getLast().attempt();
  }

  /// A manual retry has the automatic ones anew.
  int automaticRetries() {
    return attempt()
        - runs.stream()
            .filter(run -> run.origin() != Run.Origin.AUTOMATIC_RETRY)
            .mapToInt(Run::attempt)
            .max()
            .orElse(1);
  }

  List<Task> readyChildren() {
    return tasks.values().stream()
        .filter(task -> task.resumed() && !latest.containsKey(task.id()) && parentsAllow(task))
        .toList();
  }

  /// Where a retry starts. A finalizer that failed is among them only if it failed alone, since it
  /// follows the others anyway.
  List<Task> toRetry(Predicate<Run> wentWrong) {
    List<Task> wrong =
        tasks.values().stream()
            .filter(task -> latest.get(task.id()) instanceof Run run && wentWrong.test(run))
            .toList();
    return wrong.size() == 1 ? wrong : wrong.stream().filter(task -> !task.isFinalizer()).toList();
  }

  /// The finalizer, if the root has run and this attempt has not been finalized.
  List<Task> dueFinalizer() {
    boolean rootRan =
        hasSucceeded(root) || (latest.get(root.id()) instanceof Run run && run.hasFailed());
    return tasks.values().stream()
        .filter(task -> rootRan && task.isFinalizer() && task.resumed())
        .filter(task -> !(latest.get(task.id()) instanceof Run run) || run.attempt() < attempt())
        .toList();
  }

  /// At least one parent counts, and all that count have succeeded. A suspended parent does not
  /// count, unless it is the root.
  private boolean parentsAllow(Task task) {
    if (!tasks.keySet().containsAll(task.predecessors())) {
      return false;
    }
    List<Task> parents =
        task.predecessors().stream()
            .map(id -> requireNonNull(tasks.get(id)))
            .filter(parent -> parent.resumed() || parent.isRoot())
            .toList();
    return !parents.isEmpty() && parents.stream().allMatch(this::hasSucceeded);
  }
}
