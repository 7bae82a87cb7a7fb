package dev.tailrace.source.poll;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSelection;
import dev.tailrace.source.TableRegistry;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Keeps the polled tables in line with a selection. A table joins with its first poll, which is
/// its baseline and sends nothing.
final class Roster {
  private final Origin origin;
  private final PollStore store;
  private final TableRegistry registry;
  private volatile List<String> problems = List.of();

  private @Nullable TableSelection listedFor;
  private Instant listedAt = Instant.MIN;
  private List<String> unmatched = List.of();

  Roster(Origin origin, PollStore store, TableRegistry registry) {
    this.origin = origin;
    this.store = store;
    this.registry = registry;
  }

  List<PolledTable> tables() {
    List<PolledTable> tables = store.tables();
    problems =
        tables.stream().flatMap(table -> Stream.ofNullable(table.problem())).sorted().toList();
    return tables;
  }

  /// Why tables' polls fail, as of the last look at them.
  List<String> problems() {
    return problems;
  }

  /// The checks of a selection. A table that is polled already has had them.
  ///
  /// @param strict whether a table that only a wildcard selects is checked
  List<Runnable> checks(TableSelection selection, boolean strict) {
    List<TableName> existing = origin.list();
    Set<TableName> polled =
        registry.all().stream().map(CapturedTable::name).collect(Collectors.toSet());
    var checks = new ArrayList<Runnable>();
    for (TablePattern pattern : selection.patterns()) {
      List<TableName> found = existing.stream().filter(pattern::matches).toList();
      if (pattern.isOfMessages()
          || (!pattern.hasWildcard() && polled.stream().noneMatch(pattern::matches))) {
        checks.add(() -> requireOne(pattern, found));
      }
      if (strict || !pattern.hasWildcard()) {
        found.stream()
            .filter(name -> !polled.contains(name))
            .forEach(name -> checks.add(() -> origin.check(name)));
      }
    }
    return checks;
  }

  /// Takes in the tables that have come to be selected, and returns the warnings.
  List<String> cover(TableSelection selection) {
    boolean reselected = !selection.equals(listedFor);
    // Between two polls, the polled database is left alone.
    if (reselected || listedAt.plus(origin.polling().interval()).isBefore(Instant.now())) {
      list(selection);
    }
    for (PolledTable table : tables()) {
      if (table.layout() == null
          && selection.matches(table.name())
          && (reselected || table.isDue(origin.polling()))) {
        new Poll(origin, store).run(table);
      }
    }
    registry.save(
        tables().stream()
            .flatMap(table -> Stream.ofNullable(table.layout()))
            .map(Roster::captured)
            .filter(table -> !registry.find(table.id()).equals(Optional.of(table)))
            .toList());
    return Stream.concat(unmatched.stream(), problems.stream()).toList();
  }

  void release(Predicate<TableName> unwanted) {
    registry.forget(registry.all().stream().filter(table -> unwanted.test(table.name())).toList());
    store.tables().stream().filter(table -> unwanted.test(table.name())).forEach(store::remove);
    tables();
  }

  private void list(TableSelection selection) {
    var existing = new LinkedHashSet<>(origin.list());
    Set<TableName> known =
        store.tables().stream().map(PolledTable::name).collect(Collectors.toSet());
    existing.stream()
        .filter(name -> selection.matches(name) && !known.contains(name))
        .forEach(store::add);
    // One that is selected by name keeps its version, and goes on from there if it comes back.
    release(name ->
        !existing.contains(name)
            && selection.matching(name).stream().allMatch(TablePattern::hasWildcard));
    unmatched =
        selection.patterns().stream()
            .filter(pattern ->
                !pattern.isOfMessages()
                    && Stream.concat(existing.stream(), known.stream()).noneMatch(pattern::matches))
            .map(pattern -> "No table matches " + pattern + " yet.")
            .toList();
    listedFor = selection;
    listedAt = Instant.now();
  }

  private void requireOne(TablePattern pattern, List<TableName> found) {
    String start = "Cannot poll " + origin.url() + ": ";
    if (pattern.isOfMessages()) {
      throw Failure.invalid(
          start
              + "messages are only in a database's log.\nTake them out of the group, or use a source without poll.");
    }
    if (found.isEmpty()) {
      throw Failure.invalid(
          start + "the table " + pattern + " does not exist.\nCreate it, or correct its name.");
    }
    if (found.size() > 1) {
      throw Failure.invalid(
          start
              + "%s may mean %s or %s.\nPut the name in double quotes."
                  .formatted(pattern, found.get(0).quoted(), found.get(1).quoted()));
    }
  }

  /// Streams look at a table's columns again when its facts change.
  private static CapturedTable captured(RowLayout layout) {
    return new CapturedTable(
        layout.name().id(),
        layout.name(),
        layout.name(),
        layout.key().stream().map(column -> layout.columns().get(column).name()).toList(),
        1,
        Map.of(),
        Map.of("layout", layout.json()));
  }
}
