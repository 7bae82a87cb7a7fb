package dev.tailrace.task;

import dev.tailrace.change.Rejection;
import dev.tailrace.change.TableName;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Every task, and the rules for how they may be joined.
record Graphs(List<Task> tasks) {

  private static final int MAX_TASKS = 1000;
  private static final int MAX_NEIGHBOURS = 100;

  Optional<Task> find(@Nullable UUID id) {
    return tasks.stream().filter(task -> task.id().equals(id)).findAny();
  }

  Optional<Task> named(TableName name) {
    return tasks.stream().filter(task -> task.name().equals(name)).findAny();
  }

  Task rootOf(Task task) {
    return find(task.rootId()).orElseThrow();
  }

  /// A root may be changed at any time, but nothing below one that is resumed.
  void requireChangeable(Task task) {
    if (!task.isRoot()) {
      requireSuspended(rootOf(task));
    }
  }

  /// Dropping a root can leave a task below two others.
  void requireOneRoot(Task root) {
    for (Task member : membersOf(root)) {
      if (member.predecessors().stream()
          .anyMatch(id -> !find(id).orElseThrow().rootId().equals(root.id()))) {
        throw Rejection.conflict(
            "name",
            "The task "
                + member.name()
                + " follows tasks with different roots. Replace it, or join them under one root.");
      }
    }
  }

  void checkAfter(UUID id, TableName name, List<Task> parents) {
    if (parents.size() > MAX_NEIGHBOURS) {
      throw Rejection.conflict("after", "A task follows at most " + MAX_NEIGHBOURS + " others.");
    }
    Set<UUID> below = withDependents(id);
    for (Task parent : parents) {
      if (below.contains(parent.id())) {
        throw Rejection.conflict(
            "after", "Following " + parent.name() + " would make " + name + " follow itself.");
      }
      if (parent.isFinalizer()) {
        throw Rejection.conflict(
            "after", "The task " + parent.name() + " is a finalizer, which no task can follow.");
      }
      if (!parent.rootId().equals(parents.getFirst().rootId())) {
        throw Rejection.conflict(
            "after",
            "%s and %s are in different graphs. A graph has one root."
                .formatted(parents.getFirst().name(), parent.name()));
      }
      if (tasks.stream()
              .filter(task -> !task.id().equals(id) && task.predecessors().contains(parent.id()))
              .count()
          >= MAX_NEIGHBOURS) {
        throw Rejection.conflict(
            "after",
            "The task "
                + parent.name()
                + " has "
                + MAX_NEIGHBOURS
                + " children, which is the most.");
      }
    }
    if (tasks.stream().anyMatch(task -> id.equals(task.finalizes()))) {
      throw Rejection.conflict(
          "after",
          "The task " + name + " has a finalizer, so it stays a root. Drop the finalizer first.");
    }
    checkJoining("after", below, name, rootOf(parents.getFirst()));
  }

  void checkFinalize(UUID id, TableName name, Task root) {
    if (!root.isRoot() || root.id().equals(id)) {
      throw Rejection.conflict(
          "finalize",
          "FINALIZE names the root of another graph, and " + root.name() + " is not one.");
    }
    if (withDependents(id).size() > 1) {
      throw Rejection.conflict(
          "finalize", "Other tasks depend on " + name + ", so it cannot be a finalizer.");
    }
    for (Task other : membersOf(root)) {
      if (other.isFinalizer() && !other.id().equals(id)) {
        throw Rejection.conflict(
            "finalize",
            "The task %s has the finalizer %s. Drop that first."
                .formatted(root.name(), other.name()));
      }
    }
    checkJoining("finalize", Set.of(id), name, root);
  }

  private void checkJoining(String field, Set<UUID> joining, TableName name, Task root) {
    if (!root.name().schema().equals(name.schema())) {
      throw Rejection.conflict(
          field, "A graph is in one schema. Create " + name + " in that of " + root.name() + ".");
    }
    if (membersOf(root).stream().filter(task -> !joining.contains(task.id())).count()
            + joining.size()
        > MAX_TASKS) {
      throw Rejection.conflict(field, "A graph has at most " + MAX_TASKS + " tasks.");
    }
    requireSuspended(root);
  }

  private static void requireSuspended(Task root) {
    if (root.resumed()) {
      throw Rejection.conflict(
          "name", "The graph's root is resumed. Run ALTER TASK " + root.name() + " SUSPEND first.");
    }
  }

  private List<Task> membersOf(Task root) {
    return tasks.stream().filter(task -> task.rootId().equals(root.id())).toList();
  }

  private Set<UUID> withDependents(UUID id) {
    var found = new HashSet<>(Set.of(id));
    var unvisited = new ArrayDeque<>(found);
    while (unvisited.poll() instanceof UUID next) {
      for (Task task : tasks) {
        if ((task.predecessors().contains(next) || next.equals(task.finalizes()))
            && found.add(task.id())) {
          unvisited.add(task.id());
        }
      }
    }
    return found;
  }
}
