package dev.tailrace.console;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.task.TaskOutline;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Collectors;

/// A root and the tasks that follow it, laid out from left to right.
///
/// @param edges SVG paths
public record TaskGraph(
    TaskOutline root, int width, int height, List<Node> nodes, List<String> edges) {
  private static final int NODE_WIDTH = 210;
  private static final int NODE_HEIGHT = 56;
  private static final int COLUMN = NODE_WIDTH + 56;
  private static final int ROW = NODE_HEIGHT + 16;
  private static final int MARGIN = 4;
  private static final int LABEL_CHARACTERS = 22;

  public record Node(TaskOutline task, int x, int y) {
    public String label() {
      String name = task.name().table();
      return name.codePointCount(0, name.length()) <= LABEL_CHARACTERS
          ? name
          : name.substring(0, name.offsetByCodePoints(0, LABEL_CHARACTERS - 1)) + "…";
    }

    public String state() {
      return task.resumed() ? requireNonNullElse(task.lastState(), "not run yet") : "suspended";
    }
  }

  static List<TaskGraph> all(List<TaskOutline> tasks) {
    return tasks.stream()
        .collect(Collectors.groupingBy(TaskOutline::root, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(TaskGraph::of)
        .toList();
  }

  private static TaskGraph of(List<TaskOutline> tasks) {
    Set<UUID> followed =
        tasks.stream().flatMap(task -> task.after().stream()).collect(Collectors.toSet());
    List<UUID> ends =
        tasks.stream()
            .filter(task -> !task.finalizer() && !followed.contains(task.id()))
            .map(TaskOutline::id)
            .toList();
    Set<UUID> own = tasks.stream().map(TaskOutline::id).collect(Collectors.toSet());
    var placed = new LinkedHashMap<UUID, Node>();
    var edges = new ArrayList<String>();
    Function<TaskOutline, List<UUID>> before =
        task -> task.finalizer() ? ends : task.after().stream().filter(own::contains).toList();
    int columns = 0;
    int rows = 0;
    for (; placed.size() < tasks.size() && columns < tasks.size(); columns++) {
      List<TaskOutline> ready =
          tasks.stream()
              .filter(task ->
                  !placed.containsKey(task.id()) && placed.keySet().containsAll(before.apply(task)))
              .toList();
      for (int row = 0; row < ready.size(); row++) {
        var node = new Node(ready.get(row), MARGIN + columns * COLUMN, MARGIN + row * ROW);
        before
            .apply(node.task())
            .forEach(id -> edges.add(edge(requireNonNull(placed.get(id)), node)));
        placed.put(node.task().id(), node);
      }
      rows = Math.max(rows, ready.size());
    }
    List<Node> nodes = List.copyOf(placed.values());
    return new TaskGraph(
        nodes.getFirst().task(),
        2 * MARGIN + (columns - 1) * COLUMN + NODE_WIDTH,
        2 * MARGIN + (rows - 1) * ROW + NODE_HEIGHT,
        nodes,
        edges);
  }

  private static String edge(Node from, Node to) {
    int bend = to.x() - (COLUMN - NODE_WIDTH) / 2;
    return String.format(
        Locale.ROOT,
        "M%d %d H%d C%d %2$d %4$d %d %d %5$d m-6 -4 l6 4 l-6 4",
        from.x() + NODE_WIDTH,
        from.y() + NODE_HEIGHT / 2,
        to.x() - (COLUMN - NODE_WIDTH),
        bend,
        to.y() + NODE_HEIGHT / 2,
        to.x());
  }
}
