package dev.tailrace.source.poll;

import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSchema;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/// How a source is polled.
///
/// @param interval from the end of a table's poll to the start of its next
/// @param keys the columns that identify a table's rows, in place of its primary key. The first
///   pattern that matches counts.
public record Polling(Duration interval, Map<TablePattern, List<String>> keys) {

  /// The key's columns, as indexes.
  List<Integer> keyOf(TableSchema table) {
    return keys.entrySet().stream()
        .filter(key -> key.getKey().matches(table.name()))
        .findFirst()
        .map(key -> key.getValue().stream().map(name -> indexOf(name, table)).distinct().toList())
        .orElse(table.key());
  }

  private static int indexOf(String name, TableSchema table) {
    List<String> names = table.columns().stream().map(Column::name).toList();
    List<String> alike =
        names.contains(name)
            ? List.of(name)
            : names.stream().filter(name::equalsIgnoreCase).toList();
    if (alike.size() != 1) {
      throw Failure.invalid(
          "%s has no column %s for its key.\nUnder the source's keys, choose from: %s."
              .formatted(table.name(), TableName.quote(name), String.join(", ", names)));
    }
    return names.indexOf(alike.getFirst());
  }
}
