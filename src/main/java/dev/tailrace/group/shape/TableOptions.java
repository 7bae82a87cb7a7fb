package dev.tailrace.group.shape;

import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSchema;
import dev.tailrace.group.shape.filter.Filter;
import dev.tailrace.settings.Settings;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// One entry of `table-options`.
///
/// @param include empty if every column is included
/// @param mayBeMissing without these, no options would fit both the changes from before a column
///   was renamed and those from after, and a group that stopped there could never go on
record TableOptions(
    TablePattern pattern,
    Detail detail,
    Set<String> include,
    Set<String> exclude,
    Map<String, Mask> masks,
    @Nullable Filter filter,
    Set<String> mayBeMissing) {

  private static final String[] KEYS =
      Stream.concat(
              Stream.of("include", "exclude", "mask", "filter", "may-be-missing"),
              Detail.KEYS.stream())
          .toArray(String[]::new);

  static TableOptions read(TablePattern pattern, Settings entry, Detail ofGroup) {
    entry.allowOnly(KEYS);
    Set<String> include = names(entry.get("include"));
    if (include.isEmpty() && !entry.get("include").isAbsent()) {
      throw entry.get("include").invalid("Name at least one column, or leave this key out.");
    }
    Set<String> exclude = names(entry.get("exclude"));
    var masks = new LinkedHashMap<String, Mask>();
    entry
        .get("mask")
        .entries()
        .forEach((column, mask) -> {
          if (exclude.contains(column)) {
            throw mask.invalid("This column is excluded too. Choose one of the two.");
          }
          masks.put(column, Mask.read(mask));
        });
    var options =
        new TableOptions(
            pattern,
            Detail.read(entry, ofGroup),
            include,
            exclude,
            masks,
            entry.get("filter").isAbsent() ? null : entry.get("filter").parse(Filter::compile),
            names(entry.get("may-be-missing")));
    Set<String> named = options.named().keySet();
    for (Settings column : entry.get("may-be-missing").items()) {
      if (!named.contains(column.text())) {
        throw column.invalid(
            "No include, exclude, mask or filter of this entry names this column.");
      }
    }
    return options;
  }

  /// A column that is not there may have been renamed, and would then go out unmasked.
  void requireColumns(TableSchema table) {
    Set<String> present = table.columns().stream().map(Column::name).collect(Collectors.toSet());
    named()
        .forEach((column, option) -> {
          // A diff may pair two tables' columns whose names differ in letter case.
          boolean excused =
              mayBeMissing.contains(column)
                  && (table.comparedWith() == null
                      || present.stream().noneMatch(column::equalsIgnoreCase));
          if (!present.contains(column) && !excused) {
            throw Failure.refused(
                """
                %s has no column %s, which the %s for %s names.
                If it was renamed, name it both ways in that option and under may-be-missing. \
                If it was dropped, name it under may-be-missing.\
                """
                    .formatted(table.name(), TableName.quote(column), option, pattern));
          }
        });
  }

  Optional<Filter.OnTable> filterOn(TableSchema table) {
    return filter == null ? Optional.empty() : Optional.of(filter.on(table));
  }

  /// An inclusion keeps the key without naming it.
  boolean drops(String column, boolean ofKey) {
    return exclude.contains(column) || !(ofKey || include.isEmpty() || include.contains(column));
  }

  /// Each column that is named, with an option that names it.
  private Map<String, String> named() {
    var named = new LinkedHashMap<String, String>();
    masks.keySet().forEach(column -> named.put(column, "mask"));
    exclude.forEach(column -> named.putIfAbsent(column, "exclusion"));
    include.forEach(column -> named.putIfAbsent(column, "inclusion"));
    if (filter != null) {
      filter.columns().forEach(column -> named.putIfAbsent(column, "filter"));
    }
    return named;
  }

  private static Set<String> names(Settings list) {
    var names = new LinkedHashSet<String>();
    list.items().forEach(item -> names.add(item.text()));
    return names;
  }
}
