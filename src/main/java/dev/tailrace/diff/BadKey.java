package dev.tailrace.diff;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.event.ChangeData;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The failures of a key that does not identify a row, each with an example.
final class BadKey {
  private static final int SHOWN_CHARACTERS = 200;

  private BadKey() {}

  static boolean isNull(Pairing pairing, Version version, Row row) {
    for (Pair pair : pairing.key()) {
      if (!row.hasValue(pair.in(version).index())) {
        return true;
      }
    }
    return false;
  }

  /// @param row has a null in its key, or else the key of another row
  static Failure of(Pairing pairing, Version version, Row row) {
    Input side = pairing.in(version);
    List<Field> key = pairing.key().stream().map(pair -> pair.in(version)).toList();
    return Failure.invalid(
        isNull(pairing, version, row)
            ? "%s has a null key, in the row with %s.\nCorrect the row, or name another key."
                .formatted(
                    side.label(),
                    show(
                        side,
                        row,
                        Stream.concat(key.stream(), Field.all(side.schema().columns()).stream())
                            .distinct()
                            .toList()))
            : "%s has a duplicate key: more than one row has %s.\nCorrect the rows, or name a key that is unique."
                .formatted(side.label(), show(side, row, key)));
  }

  private static String show(Input side, Row row, List<Field> fields) {
    var data = new ChangeData(side.schema());
    String text =
        fields.stream()
            .map(field ->
                field.name() + " = " + requireNonNullElse(data.text(row, field.index()), "NULL"))
            .collect(Collectors.joining(", "));
    return text.length() > SHOWN_CHARACTERS ? text.substring(0, SHOWN_CHARACTERS) + "…" : text;
  }
}
