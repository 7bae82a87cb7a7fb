package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tailrace.change.Change;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import java.util.BitSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Writes the `data` of a native event. Not thread-safe.
final class JsonData {

  private static final byte[][] OPENINGS =
      Stream.of(Operation.values())
          .map(operation -> ascii("{\"operation\":\"" + operation + "\",\"schema\":"))
          .toArray(byte[][]::new);
  private static final byte[] TRANSACTION = ascii(",\"transaction\":{\"id\":\"");
  private static final byte[] ORDINAL = ascii("\",\"ordinal\":");
  private static final byte[] BEFORE = ascii("},\"before\":");
  private static final byte[] AFTER = ascii(",\"after\":");

  /// The members that list a row's columns whose `null` is JSON's, and those that are left out.
  private record Lists(String jsonNull, String unavailable) {}

  private static final Lists OF_ROW = new Lists("jsonNull", "unavailable");
  private static final Lists OF_OLD_ROW = new Lists("jsonNullBefore", "unavailableBefore");

  private final JsonBuffer out;
  private final JsonValues values;
  private final BitSet jsonNull = new BitSet();
  private final BitSet unavailable = new BitSet();

  JsonData(JsonBuffer out) {
    this.out = out;
    this.values = new JsonValues(out);
  }

  JsonBuffer write(ChangeEvent event) {
    return write(event.table, event.transaction.number, event.change);
  }

  @SuppressWarnings("EnumOrdinal")
  JsonBuffer write(TableTemplate table, byte[] transaction, Change change) {
    out.raw(OPENINGS[change.operation().ordinal()]).raw(table.schemaJson);
    out.raw(TRANSACTION).raw(transaction).raw(ORDINAL).decimal(change.ordinal(), 1);
    out.raw(BEFORE);
    row(table, change.before(), change.after() == null ? OF_ROW : OF_OLD_ROW);
    out.raw(AFTER);
    row(table, change.after(), OF_ROW);
    return out.raw('}');
  }

  private void row(TableTemplate table, @Nullable Row row, Lists lists) {
    if (row == null) {
      out.raw(JsonValues.NULL);
      return;
    }
    out.raw('{');
    int skipComma = 1;
    for (int column = 0; column < table.members.length; column++) {
      if (row.isOmitted(column)) {
        continue;
      }
      if (!row.isAvailable(column)) {
        unavailable.set(column);
        continue;
      }
      out.raw(table.members[column], skipComma, table.members[column].length);
      skipComma = 0;
      row.write(column, table.codecs[column], values);
      if (values.takeJsonNull()) {
        jsonNull.set(column);
      }
    }
    out.raw('}');
    list(table, lists.jsonNull(), jsonNull);
    list(table, lists.unavailable(), unavailable);
  }

  private void list(TableTemplate table, String name, BitSet columns) {
    if (columns.isEmpty()) {
      return;
    }
    out.raw(',').string(name).raw(':').raw('[');
    for (int column = columns.nextSetBit(0); column >= 0; column = columns.nextSetBit(column + 1)) {
      table.writeName(out.separator(), column);
    }
    out.raw(']');
    columns.clear();
  }

  static byte[] ascii(String text) {
    return text.getBytes(US_ASCII);
  }
}
