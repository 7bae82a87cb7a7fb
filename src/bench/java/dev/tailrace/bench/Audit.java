package dev.tailrace.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/// Checks what a reader sent against the table: each operation's count, and that replaying the
/// events gives every row.
final class Audit {

  private final AnyDatabase database;
  private final Workload workload;
  private final Map<String, String> types = new LinkedHashMap<>();
  private final Map<List<String>, Map<Long, Integer>> expected = new HashMap<>();

  Audit(AnyDatabase database, Workload workload) {
    this.database = database;
    this.workload = workload;
    database.forEach(
        "SELECT concat(column_name, ':', data_type) FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s'"
            .formatted(database.schema(), workload.table()),
        column -> types.put(column.split(":", 2)[0], column.split(":", 2)[1]));
  }

  /// Returns the time from the first record to the last, by the broker's clock.
  Duration check(Reader reader, Topic topic) {
    List<String> columns =
        types.keySet().stream().filter(name -> reader.writesPlainly(types.get(name))).toList();
    var counts = new TreeMap<>(Map.of('I', 0, 'U', 0, 'D', 0));
    var rows = new HashMap<Long, Integer>();
    var times = new LongSummaryStatistics();
    topic.forEach(record -> {
      times.accept(record.timestamp());
      Form.Event event = reader.parse(record.value());
      counts.merge(event.operation(), 1, Integer::sum);
      long id = event.row().get("id").asLong();
      if (event.operation() == 'D') {
        rows.remove(id);
      } else {
        rows.put(id, fingerprint(event.row(), columns));
      }
    });
    if (!counts.equals(
        Map.of('I', workload.inserts(), 'U', workload.updates(), 'D', workload.deletes()))) {
      throw new IllegalStateException(
          reader.name() + " sent the wrong number of events: " + counts);
    }
    if (!rows.equals(expected.computeIfAbsent(columns, this::table))) {
      throw new IllegalStateException(
          "Replaying the events of " + reader.name() + " does not give the table.");
    }
    return Duration.ofMillis(times.getMax() - times.getMin());
  }

  private Map<Long, Integer> table(List<String> columns) {
    String select =
        columns.stream()
            .map(name -> expression(name) + " AS " + name)
            .collect(Collectors.joining(", "));
    var rows = new HashMap<Long, Integer>();
    database.forEach(
        database instanceof TestDatabase
            ? "SELECT to_json(t) FROM (SELECT %s FROM %s) t".formatted(select, workload.table())
            : "SELECT json_object(%s) FROM %s"
                .formatted(
                    columns.stream()
                        .map(name -> "'" + name + "', " + expression(name))
                        .collect(Collectors.joining(", ")),
                    workload.table()),
        json -> {
          JsonNode row = Json.parse(json);
          rows.put(row.get("id").asLong(), fingerprint(row, columns));
        });
    return rows;
  }

  private String expression(String column) {
    return switch (types.get(column)) {
      case "numeric" -> column + "::text";
      case "timestamp with time zone" ->
          "(to_json(" + column + " AT TIME ZONE 'UTC') #>> '{}') || 'Z'";
      case "decimal" -> "CAST(" + column + " AS char)";
      case "timestamp" ->
          "concat(trim(TRAILING '.' FROM trim(TRAILING '0' FROM date_format(convert_tz(%s, @@time_zone, '+00:00'), '%%Y-%%m-%%dT%%T.%%f'))), 'Z')"
              .formatted(column);
      default -> column;
    };
  }

  private static int fingerprint(JsonNode row, List<String> columns) {
    return columns.stream().map(row::get).toList().hashCode();
  }
}
