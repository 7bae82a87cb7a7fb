package dev.tailrace.group.shape;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.settings.Settings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.stream.Stream;

/// A group's filters, column choices and masks. It may be used from any thread, and what it makes
/// of a batch depends on nothing but that batch and the masks' secrets.
public final class Shape {

  public static final String TABLE_OPTIONS = "table-options";

  /// The group's keys that are read here.
  public static final List<String> KEYS =
      Stream.concat(Detail.KEYS.stream(), Stream.of(TABLE_OPTIONS)).toList();

  private final Detail detail;
  private final OptionsByTable options;
  private final String partitionColumn;
  private final boolean changesNothing;

  /// Weak, so that what was derived from a schema goes when its last change does.
  private final Map<TableSchema, TableShape> shapes =
      Collections.synchronizedMap(new WeakHashMap<>());

  private Shape(Detail detail, OptionsByTable options, String partitionColumn) {
    this.detail = detail;
    this.options = options;
    this.partitionColumn = partitionColumn;
    this.changesNothing = detail.equals(Detail.FULL) && options.isEmpty();
  }

  public static Shape read(Settings group, TableSelection tables) {
    Detail detail = Detail.read(group, Detail.FULL);
    return new Shape(
        detail,
        OptionsByTable.read(group.get(TABLE_OPTIONS), tables, detail),
        group.get("partition-column").text(""));
  }

  /// A group's settings once its tables have changed: without the entries that no longer apply to
  /// any, and with new ones.
  public static Settings reselected(Settings group, TableSelection tables, Settings added) {
    ObjectNode entries = JsonNodeFactory.instance.objectNode();
    group
        .get(TABLE_OPTIONS)
        .entries()
        .forEach((name, entry) -> {
          if (Overlap.exists(OptionsByTable.pattern(name, entry), tables)) {
            entries.set(name, entry.redacted());
          }
        });
    added
        .entries()
        .forEach((name, entry) -> {
          if (entries.replace(name, entry.redacted()) != null) {
            throw entry.invalid("The group has options under this name already.");
          }
        });
    return entries.isEmpty() ? group.without(TABLE_OPTIONS) : group.with(TABLE_OPTIONS, entries);
  }

  /// The names of the credentials that its masks use.
  public Set<String> credentials() {
    return options.credentials();
  }

  /// The batch as the group sends it, which may hold no change.
  ///
  /// @throws Failure refused, if the options do not fit a table or a filter has no answer for a row
  public ChangeBatch apply(ChangeBatch batch, Credentials credentials) {
    if (changesNothing) {
      return batch;
    }
    var hashes = new Hashes(credentials);
    var shaped = new ArrayList<Change>(batch.changes().size());
    TableSchema table = null;
    TableShape shape = null;
    for (Change change : batch.changes()) {
      if (change.table().name().isOfMessages()) {
        shaped.add(change);
        continue;
      }
      if (shape == null || !change.table().equals(table)) {
        table = change.table();
        shape = shapes.computeIfAbsent(table, this::derive);
      }
      if (shape.apply(change, hashes) instanceof Change kept) {
        shaped.add(kept);
      }
    }
    return batch.with(shaped);
  }

  private TableShape derive(TableSchema table) {
    List<TableOptions> entries =
        table.origins().stream()
            .flatMap(name -> options.matching(name).stream())
            .distinct()
            .toList();
    entries.forEach(entry -> entry.requireColumns(table));
    var projection = new Projection(table, entries);
    options.refuseIfRenamed(table, projection);
    return new TableShape(
        table,
        entries.stream().map(TableOptions::detail).reduce(Detail::and).orElse(detail),
        entries.stream().flatMap(entry -> entry.filterOn(table).stream()).toList(),
        projection,
        partitionColumn);
  }
}
