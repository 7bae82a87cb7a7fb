package dev.tailrace.diff;

import dev.tailrace.change.Column;
import dev.tailrace.change.TableName;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/// A column, and its place in a row.
record Field(int index, Column column) {
  String name() {
    return column.name();
  }

  String quoted() {
    return TableName.quote(column.name());
  }

  /// The column that a name means: the one of that spelling, or else the only one that differs in
  /// nothing but letter case and the blanks around it.
  static Optional<Field> named(String name, List<Column> columns) {
    List<Field> alike =
        all(columns).stream()
            .filter(field -> field.name().strip().equalsIgnoreCase(name.strip()))
            .toList();
    return alike.size() == 1
        ? Optional.of(alike.getFirst())
        : alike.stream().filter(field -> field.name().equals(name)).findFirst();
  }

  static List<Field> all(List<Column> columns) {
    return IntStream.range(0, columns.size())
        .mapToObj(at -> new Field(at, columns.get(at)))
        .toList();
  }
}
