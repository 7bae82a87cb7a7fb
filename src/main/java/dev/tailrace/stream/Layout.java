package dev.tailrace.stream;

import dev.tailrace.change.Column;
import dev.tailrace.change.TableSchema;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/// The columns that a table's change rows hold, in the order of their cells.
///
/// @param key as indexes into `columns`; empty for a keyless table
/// @param salt tells the ids of its rows from those under an earlier key
record Layout(List<Field> columns, List<Integer> key, UUID salt) {
  /// @param number see [Column#number]
  record Field(String name, String type, int number) {}

  static Layout of(TableSchema table, UUID salt) {
    return new Layout(
        table.columns().stream()
            .filter(Column::logged)
            .map(column -> new Field(column.name(), column.postgresType(), column.number()))
            .toList(),
        table.key().stream().allMatch(column -> table.columns().get(column).logged())
            ? table.key()
            : List.of(),
        salt);
  }

  static Layout read(JsonObject json) {
    return new Layout(
        json.getJsonArray("columns").stream()
            .map(JsonObject.class::cast)
            .map(column ->
                new Field(
                    column.getString("name"),
                    column.getString("type"),
                    column.getInteger("number")))
            .toList(),
        json.getJsonArray("key").stream().map(Integer.class::cast).toList(),
        UUID.fromString(json.getString("salt")));
  }

  String json() {
    return JsonObject.of(
            "columns",
            columns.stream()
                .map(column ->
                    JsonObject.of(
                        "name", column.name(), "type", column.type(), "number", column.number()))
                .toList(),
            "key",
            key,
            "salt",
            salt.toString())
        .encode();
  }

  List<Integer> all() {
    return IntStream.range(0, columns.size()).boxed().toList();
  }

  /// The columns by which a row is known.
  List<Integer> identity() {
    return key.isEmpty() ? all() : key;
  }
}
