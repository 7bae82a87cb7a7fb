package dev.tailrace.source.poll;

import dev.tailrace.change.Column;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.DatabaseUrl;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The columns of a stored version. A column is known by its name, since a view that is made anew
/// numbers its columns anew.
///
/// @param key as indexes into `columns`
/// @param lastNumber the highest that any column has had
record RowLayout(TableName name, List<Field> columns, List<Integer> key, int lastNumber) {

  /// @param number see [Column#number]
  record Field(String name, String type, int number) {}

  static RowLayout of(TableSchema table, List<Integer> key, @Nullable RowLayout former) {
    int last = former == null ? 0 : former.lastNumber;
    var fields = new ArrayList<Field>();
    for (Column column : table.columns()) {
      int at = former == null ? -1 : former.indexOf(column.name());
      fields.add(
          new Field(
              column.name(),
              column.type(),
              former == null || at < 0 ? ++last : former.columns.get(at).number()));
    }
    return new RowLayout(table.name(), fields, key, last);
  }

  static RowLayout read(String text) {
    JsonObject json = new JsonObject(text);
    return new RowLayout(
        new TableName(json.getString("schema"), json.getString("table")),
        json.getJsonArray("columns").stream()
            .map(JsonObject.class::cast)
            .map(each ->
                new Field(
                    each.getString("name"), each.getString("type"), each.getInteger("number")))
            .toList(),
        json.getJsonArray("key").stream().map(Integer.class::cast).toList(),
        json.getInteger("lastNumber"));
  }

  String json() {
    return JsonObject.of(
            "schema",
            name.schema(),
            "table",
            name.table(),
            "columns",
            columns.stream()
                .map(each ->
                    JsonObject.of(
                        "name", each.name(), "type", each.type(), "number", each.number()))
                .toList(),
            "key",
            key,
            "lastNumber",
            lastNumber)
        .encode();
  }

  TableSchema schema(DatabaseUrl database) {
    return new TableSchema(
        name.id(),
        name,
        columns.stream()
            .map(each ->
                new Column(
                    each.name(),
                    each.type(),
                    database.codec(each.type()),
                    each.number(),
                    true,
                    null,
                    false))
            .toList(),
        key);
  }

  /// The columns by which a row is known.
  List<Field> identity() {
    return key.isEmpty() ? columns : key.stream().map(columns::get).toList();
  }

  /// Whether the rows of a former layout can be matched with this one's, and be given in its
  /// columns. A value cannot be given as of a type that it never had.
  boolean continues(RowLayout former) {
    return key.isEmpty() == former.key.isEmpty()
        && identity().equals(former.identity())
        && columns.stream()
            .allMatch(each -> former.indexOf(each.name()) < 0 || former.columns.contains(each));
  }

  /// -1 if there is no such column.
  int indexOf(String column) {
    return columns.stream().map(Field::name).toList().indexOf(column);
  }
}
