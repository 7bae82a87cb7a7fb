package dev.tailrace.stream;

import dev.tailrace.change.Column;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Sql;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// The way from a table's layout to the columns that it has now.
final class LayoutChange {
  /// A built-in type. Another's input could run its owner's code.
  private static final Pattern BUILT_IN = Pattern.compile("[a-z0-9_ (),\\[\\]]+");

  private final Layout before;
  private final Layout after;
  private final TableSchema table;

  /// For each new column, the old one that it continues, or -1.
  private final List<Integer> origins;

  LayoutChange(Layout before, TableSchema table) {
    this.before = before;
    this.table = table;
    this.after = Layout.of(table, before.salt());
    this.origins = after.all().stream().map(this::origin).toList();
  }

  boolean isNeeded() {
    return rewritesCells() || !renames().isEmpty() || !before.key().equals(after.key());
  }

  /// The call of `tailrace.change_layout`.
  ///
  /// @param direct whether a value is read as its new type, and not cast from its old one
  String statement(int tracked, boolean direct) {
    boolean reidentifies =
        before.key().isEmpty() != after.key().isEmpty()
            || !after.identity().stream().map(origins::get).toList().equals(before.identity())
            || after.identity().stream().anyMatch(this::isRetyped);
    Layout next = reidentifies ? Layout.of(table, UUID.randomUUID()) : after;
    return "SELECT tailrace.change_layout(%d, %s, %s, %s, %s)"
        .formatted(
            tracked,
            Sql.literal(next.json()),
            Sql.literal(
                rewritesCells()
                    ? array(after.all().stream().map(column -> cell(column, direct)))
                    : null),
            Sql.literal(
                reidentifies ? array(after.identity().stream().map(LayoutChange::cellAt)) : null),
            Sql.literal(renames().encode()));
  }

  private boolean rewritesCells() {
    return !origins.equals(before.all()) || after.all().stream().anyMatch(this::isRetyped);
  }

  private boolean isRetyped(int column) {
    return origins.get(column) >= 0
        && !before
            .columns()
            .get(origins.get(column))
            .type()
            .equals(after.columns().get(column).type());
  }

  private JsonObject renames() {
    var renames = new JsonObject();
    for (int column : after.all()) {
      String name = after.columns().get(column).name();
      if (origins.get(column) >= 0
          && !before.columns().get(origins.get(column)).name().equals(name)) {
        renames.put(before.columns().get(origins.get(column)).name(), name);
      }
    }
    return renames;
  }

  private String cell(int column, boolean direct) {
    int origin = origins.get(column);
    if (origin < 0) {
      Column added = table.columns().get(column);
      return added.required() && added.filledWith() == null
          ? "tailrace.unknown_cell()"
          : Sql.literal(added.filledWith());
    }
    String from = before.columns().get(origin).type();
    String to = after.columns().get(column).type();
    if (!isRetyped(column) || !BUILT_IN.matcher(to).matches()) {
      return cellAt(origin);
    }
    // Unlike a cast to text, concat gives the text that the log has.
    return "CASE WHEN %s IS NOT NULL THEN concat(%1$s::%s::%s) END"
        .formatted(cellAt(origin), direct || !BUILT_IN.matcher(from).matches() ? "text" : from, to);
  }

  /// By number where both are known, else by name. Failing that, a lone new name in an old one's
  /// place is a rename.
  private int origin(int column) {
    Layout.Field now = after.columns().get(column);
    for (int old = 0; old < before.columns().size(); old++) {
      Layout.Field then = before.columns().get(old);
      boolean numbered = now.number() != 0 && then.number() != 0;
      if (numbered ? now.number() == then.number() : now.name().equals(then.name())) {
        return old;
      }
    }
    if (before.columns().size() != after.columns().size()) {
      return -1;
    }
    Layout.Field then = before.columns().get(column);
    return (now.number() == 0 || then.number() == 0)
            && now.type().equals(then.type())
            && after.columns().stream().noneMatch(other -> other.name().equals(then.name()))
        ? column
        : -1;
  }

  private static String cellAt(int column) {
    return "i[" + (column + 1) + "]";
  }

  private static String array(Stream<String> cells) {
    return cells.collect(Collectors.joining(", ", "ARRAY[", "]::text[]"));
  }
}
