package dev.tailrace.faults;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/// Holds one topic against the application's own `history`. It shares no code with the service.
final class Checker {
  /// The stamps of a row before and after a change, or 0 where there is no row.
  private record Step(long before, long after) {}

  final List<String> violations = new ArrayList<>();
  long events;
  long duplicates;

  private final Map<Integer, Deque<Step>> expected = new HashMap<>();
  private final Map<Integer, Long> stamps = new HashMap<>();
  private final Map<Integer, String> sequences = new HashMap<>();
  private final Map<String, Integer> contents = new HashMap<>();
  private final int[] stockCopies = new int[Application.STOCK];

  /// @param snapshots how many of `stock` have been taken
  Checker(TestDatabase source, Topic topic, boolean exactlyOnce, int snapshots) {
    source.forEach(
        "SELECT json_build_array(id, coalesce(before, 0), coalesce(after, 0)) FROM history ORDER BY n",
        text -> {
          JsonNode row = Json.parse(text);
          expected
              .computeIfAbsent(row.get(0).asInt(), _ -> new ArrayDeque<>())
              .add(new Step(row.get(1).asLong(), row.get(2).asLong()));
        });
    topic.forEach(record -> see(Json.parse(record.value())));

    expected.forEach((id, steps) ->
        require(steps.isEmpty(), () -> "lost: %s of account %d".formatted(steps.peek(), id)));
    require(!exactlyOnce || duplicates == 0, () -> "duplicated: " + duplicates + " events");
    IntSummaryStatistics copies = IntStream.of(stockCopies).summaryStatistics();
    require(
        copies.getMin() >= snapshots,
        () -> "lost: %d snapshots sent a row %d times".formatted(snapshots, copies.getMin()));
    require(
        !exactlyOnce || copies.getMax() <= snapshots,
        () -> "duplicated: %d snapshots sent a row %d times".formatted(snapshots, copies.getMax()));
  }

  private void see(JsonNode event) {
    events++;
    String name = event.get("source").asText() + " " + event.get("id").asText();
    if (contents.putIfAbsent(name, event.hashCode()) instanceof Integer first) {
      duplicates++;
      require(first == event.hashCode(), () -> "one id for two events: " + name);
      return;
    }
    JsonNode data = event.get("data");
    int id = data.get(data.get("after").isNull() ? "before" : "after").get("id").asInt();
    if (event.get("source").asText().endsWith("/stock")) {
      stockCopies[id - 1]++;
      return;
    }
    String sequence = event.get("sequence").asText();
    require(sequence.compareTo(sequences.getOrDefault(id, "")) > 0, () -> "out of order: " + name);
    sequences.put(id, sequence);

    var step = new Step(data.at("/before/stamp").asLong(), data.at("/after/stamp").asLong());
    if (data.get("operation").asText().equals("SNAPSHOT")) {
      require(
          step.after() == stamps.getOrDefault(id, 0L), () -> "a snapshot's row is stale: " + name);
      return;
    }
    stamps.put(id, step.after());
    Deque<Step> steps = expected.getOrDefault(id, new ArrayDeque<>());
    if (!steps.contains(step)) {
      require(
          false,
          () -> "invented, late, or sent again under a new id: %s, %s".formatted(name, step));
      return;
    }
    for (Step next = steps.remove(); !next.equals(step); next = steps.remove()) {
      Step skipped = next;
      require(false, () -> "lost or overtaken: %s of account %d".formatted(skipped, id));
    }
  }

  private void require(boolean holds, Supplier<String> violation) {
    if (!holds && violations.size() < 20) {
      violations.add(violation.get());
    }
  }
}
