package dev.tailrace.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Row;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// One message of [TruncatedRows].
final class Truncation {
  private final JsonObject message;

  private Truncation(JsonObject message) {
    this.message = message;
  }

  /// Null unless the source's own trigger wrote it.
  static @Nullable Truncation read(Row content, String key) {
    try {
      var message = new JsonObject(new String(content.bytesOf(0), UTF_8));
      return !key.isEmpty() && key.equals(message.getValue("key")) ? new Truncation(message) : null;
    } catch (DecodeException _) {
      return null;
    }
  }

  long table() {
    return message.getLong("table");
  }

  boolean isRow() {
    return message.containsKey("row");
  }

  boolean isWhole() {
    return message.getBoolean("whole");
  }

  /// Whether the row has all of the layout's columns.
  boolean fits(Layout layout) {
    Set<String> cells = message.getJsonObject("row").fieldNames();
    return layout.columns().stream()
        .allMatch(column ->
            cells.stream()
                .anyMatch(cell ->
                    column.number() == 0
                        ? cell.endsWith(" " + column.name())
                        : cell.startsWith(column.number() + " ")));
  }

  /// The layout may be from before a change of columns, which the TRUNCATE that follows brings.
  Row row(Layout layout) {
    var byNumber = new HashMap<Integer, Object>();
    var byName = new HashMap<String, Object>();
    message
        .getJsonObject("row")
        .forEach(cell -> {
          String[] column = cell.getKey().split(" ", 2);
          byNumber.put(Integer.valueOf(column[0]), cell.getValue());
          byName.put(column[1], cell.getValue());
        });
    return Row.of(
        layout.columns().stream()
            .<@Nullable String>map(column ->
                (String)
                    (column.number() == 0
                        ? byName.get(column.name())
                        : byNumber.get(column.number())))
            .toList());
  }
}
