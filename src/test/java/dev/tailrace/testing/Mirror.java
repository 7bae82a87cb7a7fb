package dev.tailrace.testing;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// A consumer that keeps a copy of one table through snapshots, truncations and schema changes. A
/// column is known by its name up to any `__`, so that tests can rename it.
public final class Mirror {
  private final Set<String> ids = new HashSet<>();
  private final Map<List<JsonNode>, JsonNode> keyed = new HashMap<>();
  private final List<JsonNode> keyless = new ArrayList<>();
  private String lastSequence = "";
  private int contradictions;

  /// @param table the start of the table's name
  /// @param outputs of services that ran one after another. One that was killed may end inside a
  ///   line.
  public static Mirror of(String table, List<String> outputs) {
    return of("public", table, outputs);
  }

  public static Mirror of(String schema, String table, List<String> outputs) {
    var mirror = new Mirror();
    outputs.stream()
        .flatMap(output -> output.substring(0, output.lastIndexOf('\n') + 1).lines())
        .filter(line -> line.contains("/" + schema + "/" + table))
        .map(Json::parse)
        .forEach(mirror::apply);
    return mirror;
  }

  /// How many snapshot rows differed from the row that the changes before them had left.
  public int contradictions() {
    return contradictions;
  }

  public boolean gives(TestDatabase database, String table) {
    return gives(database.texts("SELECT to_json(t) FROM " + table + " t"));
  }

  /// @param rows as JSON objects
  public boolean gives(List<String> rows) {
    List<JsonNode> stored = rows.stream().map(row -> plain(Json.parse(row))).toList();
    Set<String> columns =
        stored.stream()
            .flatMap(row -> row.propertyStream().map(Map.Entry::getKey))
            .collect(Collectors.toSet());
    return count(stored.stream())
        .equals(
            count(
                Stream.concat(keyed.values().stream(), keyless.stream())
                    .map(row -> row.<ObjectNode>deepCopy().retain(columns))));
  }

  private void apply(JsonNode event) {
    if (!ids.add(event.get("id").asText())) {
      return;
    }
    assertThat(event.get("sequence").asText())
        .as("the order of first deliveries")
        .isGreaterThan(lastSequence);
    lastSequence = event.get("sequence").asText();
    JsonNode data = event.get("data");
    JsonNode key = data.at("/schema/key");
    String operation = data.get("operation").asText();
    if (operation.equals("TRUNCATE")) {
      keyed.clear();
      keyless.clear();
    }
    if (data.get("before") instanceof ObjectNode before) {
      if (key.isEmpty()) {
        keyless.remove(plain(before));
      } else {
        keyed.remove(keyOf(before, key));
      }
    }
    if (data.get("after") instanceof ObjectNode after) {
      assertThat(after.propertyStream().map(Map.Entry::getKey))
          .isEqualTo(data.at("/schema/columns").findValuesAsText("name"));
      if (key.isEmpty()) {
        keyless.add(plain(after));
      } else if (keyed.put(keyOf(after, key), plain(after)) instanceof JsonNode known
          && operation.equals("SNAPSHOT")
          && !known.equals(plain(after))) {
        contradictions++;
      }
    }
  }

  private static List<JsonNode> keyOf(JsonNode row, JsonNode key) {
    return key.valueStream().map(column -> row.get(column.asText())).toList();
  }

  /// Without nulls, since a row from before a column was added lacks it.
  private static JsonNode plain(JsonNode row) {
    ObjectNode plain = JsonNodeFactory.instance.objectNode();
    row.forEachEntry((column, value) -> {
      if (!value.isNull()) {
        plain.set(column.replaceFirst("__.*", ""), value);
      }
    });
    return plain;
  }

  private static Map<JsonNode, Long> count(Stream<? extends JsonNode> rows) {
    return rows.collect(Collectors.groupingBy(row -> row, Collectors.counting()));
  }
}
