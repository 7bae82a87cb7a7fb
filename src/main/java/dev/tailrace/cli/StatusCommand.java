package dev.tailrace.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.capture.SnapshotDesk;
import dev.tailrace.change.Sizes;
import java.io.Console;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;

@Command(
    name = "status",
    description = "Shows lag and errors at a glance. Exits 1 if a source or a group has a problem.",
    footer = ApiClient.HELP)
final class StatusCommand implements Callable<Integer> {

  private static final int BAR_WIDTH = 20;

  @Override
  public Integer call() {
    JsonNode status = new ApiClient(System.getenv()).send("GET", "status", null);
    var problems = new ArrayList<String>();

    var sources = new ArrayList<>(List.of(List.of("SOURCE", "STATE", "DATABASE", "RETAINED WAL")));
    for (JsonNode source : status.path("sources")) {
      sources.add(
          List.of(
              text(source, "name"),
              text(source, "state"),
              text(source, "database"),
              size(source.path("retainedWalBytes"))));
      noteProblem("Source", source, problems);
    }
    var groups =
        new ArrayList<>(
            List.of(List.of("GROUP", "STATE", "EVENTS", "LAG", "BACKLOG", "DEAD LETTERS")));
    for (JsonNode group : status.path("groups")) {
      groups.add(
          List.of(
              text(group, "name"),
              text(group, "state"),
              text(group, "events"),
              String.format(Locale.ROOT, "%.1f s", group.path("lagSeconds").asDouble()),
              text(group, "backlogEvents") + " (" + size(group.path("backlogBytes")) + ")",
              text(group, "deadLetters")));
      noteProblem("Group", group, problems);
      if (group.path("holdingLog").asBoolean()) {
        problems.add(
            "Group "
                + text(group, "name")
                + " cannot store its events, so its source keeps the log.");
      }
    }
    print(sources);
    if (status.path("replicas").size() > 1) {
      var replicas = new ArrayList<>(List.of(List.of("REPLICA", "RUNS")));
      for (JsonNode replica : status.path("replicas")) {
        replicas.add(
            List.of(
                text(replica, "name"),
                replica
                    .path("sources")
                    .valueStream()
                    .map(JsonNode::asText)
                    .collect(Collectors.joining(", "))));
      }
      print(replicas);
    }
    print(groups);
    printSnapshots(status.path("snapshots"), problems);
    System.out.printf(
        "Budget: %s of %s%n",
        size(status.path("budgetUsedBytes")), size(status.path("budgetBytes")));
    problems.forEach(problem -> System.out.printf("%n%s%n", problem));
    return problems.isEmpty() ? 0 : 1;
  }

  private static void printSnapshots(JsonNode snapshots, List<String> problems) {
    boolean terminal = System.console() instanceof Console console && console.isTerminal();
    var rows = new ArrayList<>(List.of(List.of("SNAPSHOT", "TABLE", "ROWS", "PROGRESS")));
    for (JsonNode snapshot : snapshots) {
      String table = text(snapshot, "table");
      if (snapshot.hasNonNull("offeredBecause")) {
        problems.add(
            SnapshotDesk.offer(table, text(snapshot, "offeredBecause"), text(snapshot, "group")));
      }
      if (text(snapshot, "state").equals("failed")) {
        problems.add("The snapshot of " + table + " has failed. " + text(snapshot, "note"));
      } else if (text(snapshot, "state").equals("pending")) {
        String progress =
            progress(
                snapshot.path("rows").asLong(), snapshot.path("estimatedRows").asLong(), terminal);
        rows.add(
            List.of(
                text(snapshot, "group"),
                table,
                text(snapshot, "rows"),
                (progress + " " + snapshot.path("note").asText("").lines().findFirst().orElse(""))
                    .strip()));
      }
    }
    if (rows.size() > 1) {
      print(rows);
    }
  }

  /// The estimate may be low, so it never says 100%.
  static String progress(long rows, long estimate, boolean bar) {
    if (estimate <= 0) {
      return "";
    }
    int percent = (int) Math.min(99, 100 * rows / estimate);
    int filled = percent * BAR_WIDTH / 100;
    return (bar ? "[" + "#".repeat(filled) + "-".repeat(BAR_WIDTH - filled) + "] " : "")
        + percent
        + "%";
  }

  private static void noteProblem(String kind, JsonNode subject, List<String> problems) {
    if (subject.hasNonNull("problem")) {
      problems.add(kind + " " + text(subject, "name") + ": " + text(subject, "problem"));
    }
  }

  private static void print(List<List<String>> rows) {
    String format =
        IntStream.range(0, rows.getFirst().size())
            .mapToObj(column ->
                "%-"
                    + rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow()
                    + "s")
            .collect(Collectors.joining("  "));
    rows.forEach(row -> System.out.println(format.formatted(row.toArray()).stripTrailing()));
    System.out.println();
  }

  /// It may hold a table's name or a row's key, whose control characters must not reach the
  /// terminal.
  private static String text(JsonNode node, String member) {
    return node.path(member).asText().replaceAll("[\\p{Cc}&&[^\\n]]", "?");
  }

  private static String size(JsonNode bytes) {
    return Sizes.text(bytes.asLong());
  }
}
