package dev.tailrace.source.sqlserver;

import dev.tailrace.change.Column;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.RowText;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A table's or a change table's columns, and how to read them.
record Layout(TableSchema schema, List<Field> fields) {
  private static final Dialect.Selected UNAVAILABLE =
      new Dialect.Selected("", "1", _ -> null, null);
  private static final Dialect.Selected DROPPED =
      new Dialect.Selected("", "CONVERT(int, NULL)", _ -> null, null);

  /// @param keySize how many columns the primary key has. A part of it is no key.
  static Layout of(TableName name, List<Field> fields, int keySize) {
    List<Integer> key =
        IntStream.range(0, fields.size())
            .boxed()
            .filter(at -> fields.get(at).keyOrdinal() > 0 && fields.get(at).readable())
            .sorted(Comparator.comparingInt(at -> fields.get(at).keyOrdinal()))
            .toList();
    List<Column> columns =
        fields.stream()
            .map(field ->
                new Column(
                    field.name(),
                    field.type(),
                    SqlServerTypes.portable(field.type()),
                    0,
                    field.readable(),
                    null,
                    false))
            .toList();
    return new Layout(
        new TableSchema(name.id(), name, columns, key.size() == keySize ? key : List.of()), fields);
  }

  List<Dialect.Selected> inChangeTable() {
    return fields.stream().map(field -> selected(field, field.name())).toList();
  }

  List<Dialect.Selected> inTable() {
    return fields.stream().map(field -> selected(field, field.nameInTable())).toList();
  }

  /// A deleted row, without the nulls that stand for values that were not kept.
  Row deleted(ChangeRow row) {
    return mended(row, null);
  }

  /// An updated row as it was. A large value that did not change is only in the row as it is now.
  Row beforeUpdate(ChangeRow before, ChangeRow after) {
    return mended(before, after.values());
  }

  /// An updated row as it is now. A `NOT NULL` column that was added with a default is null in the
  /// change table, for the rows that were there.
  Row afterUpdate(ChangeRow row) {
    return IntStream.range(0, fields.size())
            .allMatch(at -> fields.get(at).nullable() || row.values().hasValue(at))
        ? row.values()
        : mended(row, null);
  }

  private Row mended(ChangeRow row, @Nullable Row now) {
    boolean old = row.operation() == ChangeRow.DELETE || row.operation() == ChangeRow.BEFORE_UPDATE;
    var out = new RowText();
    int[] cells = new int[2 * fields.size()];
    for (int at = 0; at < fields.size(); at++) {
      Row from = now != null && !row.changed(at) && !row.values().hasValue(at) ? now : row.values();
      if (from.hasValue(at)) {
        cells[2 * at] = out.length();
        cells[2 * at + 1] = out.add(from.bytesOf(at), 0, from.size(at)).length();
      } else {
        boolean lost =
            !fields.get(at).nullable()
                || (old && fields.get(at).losesOldValues() && (now == null || row.changed(at)));
        cells[2 * at] = lost || !from.isAvailable(at) ? Row.UNAVAILABLE : Row.NULL;
      }
    }
    return new Row(out.take(), cells);
  }

  private static Dialect.Selected selected(Field field, @Nullable String name) {
    return !field.readable()
        ? UNAVAILABLE
        : name == null
            ? DROPPED
            : SqlServerTypes.selected(Transact.quote(name), field.type(), field.collation());
  }
}
