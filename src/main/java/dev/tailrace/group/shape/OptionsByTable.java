package dev.tailrace.group.shape;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.settings.Settings;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A group's `table-options`, and which of them a table gets.
final class OptionsByTable {

  private final TableSelection tables;
  private final Map<TablePattern, TableOptions> entries;
  private final TableSelection index;

  private OptionsByTable(TableSelection tables, Map<TablePattern, TableOptions> entries) {
    this.tables = tables;
    this.entries = entries;
    this.index = new TableSelection(entries.keySet());
  }

  static OptionsByTable read(Settings settings, TableSelection tables, Detail ofGroup) {
    var entries = new LinkedHashMap<TablePattern, TableOptions>();
    settings
        .entries()
        .forEach((name, entry) -> {
          TablePattern pattern = pattern(name, entry);
          if (!Overlap.exists(pattern, tables)) {
            throw entry.invalid(
                "This matches none of the group's tables. Correct it, or add it to tables.");
          }
          if (entries.put(pattern, TableOptions.read(pattern, entry, ofGroup)) != null) {
            throw entry.invalid("This key is given twice.");
          }
        });
    return new OptionsByTable(tables, entries);
  }

  boolean isEmpty() {
    return entries.isEmpty();
  }

  Set<String> credentials() {
    return entries.values().stream()
        .flatMap(entry -> entry.masks().values().stream())
        .flatMap(mask -> mask instanceof Mask.Hash(String name) ? Stream.of(name) : Stream.empty())
        .collect(Collectors.toUnmodifiableSet());
  }

  List<TableOptions> matching(TableName name) {
    return index.matching(name).stream().map(each -> requireNonNull(entries.get(each))).toList();
  }

  /// A renamed table stays in its group, and its changes do not say what it was called. Remembering
  /// that here would fail at the first restart, so a table is refused whenever it could be one that
  /// has slipped from under an entry. A table that the group names in full is taken at its name.
  void refuseIfRenamed(TableSchema table, Projection projection) {
    table.origins().forEach(name -> refuseIfRenamed(name, table, projection));
  }

  private void refuseIfRenamed(TableName name, TableSchema table, Projection projection) {
    List<TablePattern> selectors = tables.matching(name);
    if (Stream.concat(selectors.stream(), index.matching(name).stream())
        .anyMatch(pattern -> !pattern.hasWildcard())) {
      return;
    }
    for (TableOptions entry : entries.values()) {
      if (entry.pattern().matches(name)) {
        continue;
      }
      if (selectors.isEmpty() && table.comparedWith() != null) {
        if (exposed(table, projection, entry) instanceof String column) {
          throw Failure.refused(
              """
              %s would send its column %s, which the options for %s hide: it may be a copy, a view or a partition of that table.
              Add %1$s to the group's tables with an entry of its own in table-options, or use another group.\
              """
                  .formatted(name, TableName.quote(column), entry.pattern()));
        }
      } else if (selectors.isEmpty()) {
        throw Failure.refused(
            """
            %s was renamed, and may be a table that the options for %s are meant for.
            Add its new name to the group's tables, and to table-options with what it needs.\
            """
                .formatted(name, entry.pattern()));
      }
      if (exposed(table, projection, entry) instanceof String column) {
        throw Failure.refused(
            """
            %s would send its column %s, which the options for %s hide: it may be that table, renamed.
            Give %s an entry of its own in table-options, which is {} if it has nothing to hide.\
            """
                .formatted(name, TableName.quote(column), entry.pattern(), name));
      }
    }
  }

  /// A column that goes out as it is, and would not if the entry applied.
  private static @Nullable String exposed(
      TableSchema table, Projection projection, TableOptions entry) {
    List<String> names = table.columns().stream().map(Column::name).toList();
    boolean fitsInclusion =
        entry.include().stream()
            .allMatch(column -> names.contains(column) || entry.mayBeMissing().contains(column));
    for (int column = 0; column < names.size(); column++) {
      String name = names.get(column);
      boolean hidden =
          entry.masks().containsKey(name)
              || entry.exclude().contains(name)
              || (fitsInclusion && entry.drops(name, table.key().contains(column)));
      if (hidden && projection.isClear(column)) {
        return name;
      }
    }
    return null;
  }

  static TablePattern pattern(String name, Settings entry) {
    try {
      return TablePattern.parse(name);
    } catch (Failure failure) {
      throw entry.invalid(failure.getMessage());
    }
  }
}
