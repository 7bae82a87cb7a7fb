package dev.tailrace.source.relay;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.source.LogReader;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableReader;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.TruncatedRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A log that the database keeps whether or not Tailrace reads it. A table is captured from the
/// moment that it is in the registry.
public abstract class RelayedLog implements SourceLog {
  /// Which transactions a snapshot shows, by their ids.
  ///
  /// @param exact false if it may show later ones too
  public record Sight(LongPredicate shows, boolean exact) {}

  protected final Dialect catalog;
  protected final TableRegistry registry;
  private volatile @Nullable Relay relay;

  protected RelayedLog(Dialect catalog, TableRegistry registry) {
    this.catalog = catalog;
    this.registry = registry;
  }

  /// Starts the relay's reading, from a bookmark.
  protected abstract void start(Relay target, Resume from);

  /// The transactions that a snapshot would be sure to show if it began now.
  protected abstract LongPredicate committed();

  /// Another connection, for a snapshot.
  protected abstract Dialect connect();

  /// Begins a snapshot on that connection. The table's columns then stay as they are until it ends.
  ///
  /// @param exact whether nothing less will do, since the table has no key
  protected abstract Sight beginScan(Dialect connection, Dialect.Table table, boolean exact);

  /// The tables, with what keeps each out of the log.
  protected List<Dialect.Entry> entries() {
    return catalog.entries();
  }

  /// What to remember of a table that is captured from now on.
  protected Map<String, String> factsOf(TableName table) {
    return Map.of();
  }

  @Override
  public final LogReader read(Resume from) {
    var next = new Relay(from);
    relay = next;
    start(next, from);
    return next;
  }

  final Relay relay() {
    return requireNonNull(relay);
  }

  @Override
  public void checkTables(TableSelection selection, boolean strict) {
    for (Finding finding : match(selection, strict, new ArrayList<>())) {
      if (finding.fault()) {
        throw Failure.invalid(finding.text());
      }
    }
  }

  @Override
  public List<Finding> examine(TableSelection selection) {
    return Stream.concat(
            Finding.of(this::checkRoom).stream(),
            match(selection, true, new ArrayList<>()).stream())
        .toList();
  }

  @Override
  public Coverage cover(TableSelection selection) {
    var tables = new ArrayList<TableName>();
    List<Finding> findings = match(selection, false, tables);
    registry.save(
        tables.stream()
            .filter(
                name -> registry.find(name.id()).filter(known -> known.membership() != 0).isEmpty())
            .map(name ->
                new CapturedTable(name.id(), name, name, List.of(), 1, Map.of(), factsOf(name)))
            .toList());
    return new Coverage(List.of(), findings.stream().map(Finding::text).toList());
  }

  @Override
  public boolean release(TableSelection selection) {
    registry.forget(
        registry.all().stream().filter(table -> !selection.matches(table.name())).toList());
    return true;
  }

  @Override
  public final boolean drop() {
    return true;
  }

  @Override
  public final boolean isRead() {
    return false;
  }

  @Override
  public final void requireUnread() {}

  @Override
  public final long flush() {
    return end();
  }

  @Override
  public final long retainedBytes() {
    return 0;
  }

  @Override
  public final OptionalLong idOf(TableName table) {
    return catalog.describe(table).isPresent() ? OptionalLong.of(table.id()) : OptionalLong.empty();
  }

  @Override
  public Optional<TableSchema> describe(long table) {
    return find(catalog, table).map(Dialect.Table::schema);
  }

  /// The table as a snapshot reads it.
  protected Optional<Dialect.Table> find(Dialect connection, long table) {
    return registry.find(table).flatMap(known -> connection.describe(known.name()));
  }

  @Override
  public final void checkCondition(long table, String condition) {
    Dialect connection = connect();
    try (Line _ = connection.line()) {
      find(connection, table)
          .ifPresent(found -> {
            connection.begin();
            new RowFetch(connection, found, List.of("1 = 0", condition), "", 1).next();
          });
    }
  }

  @Override
  public final TableReader tables() {
    return new ChunkReader(this);
  }

  @Override
  public final TruncatedRows.Keeping keepTruncatedRows(Set<Long> tables) {
    return new TruncatedRows.Keeping("", true);
  }

  @Override
  public final Map<Long, String> obstaclesToStreams(Set<Long> tables) {
    var obstacles = new HashMap<Long, String>();
    for (long id : tables) {
      if (find(catalog, id).filter(Dialect.Table::rowSecurity).isPresent()) {
        obstacles.put(id, ROW_SECURITY);
      }
    }
    incomplete(table -> tables.contains(table.id()))
        .forEach((table, why) -> obstacles.put(table.id(), why));

    return obstacles;
  }

  /// @param strict whether a table that only a wildcard selects is a fault if it cannot be captured
  /// @param tables is given those that can be
  private List<Finding> match(TableSelection selection, boolean strict, List<TableName> tables) {
    var found = new HashMap<TablePattern, List<Dialect.Entry>>();
    for (Dialect.Entry entry : entries()) {
      selection.matching(entry.name()).stream()
          .filter(pattern -> !entry.view() || !pattern.hasWildcard())
          .forEach(pattern -> found.computeIfAbsent(pattern, _ -> new ArrayList<>()).add(entry));
    }
    Set<TablePattern> remembered =
        registry.all().stream()
            .flatMap(table -> selection.matching(table.name()).stream())
            .collect(Collectors.toSet());
    var findings = new ArrayList<Finding>();
    for (TablePattern pattern : selection.patterns()) {
      List<Dialect.Entry> entries = found.getOrDefault(pattern, List.of());
      if (pattern.matches(TruncatedRows.NAME)) {
        continue;
      }
      if (pattern.isOfMessages()) {
        findings.add(
            fault(true, "only PostgreSQL's log has messages\nTake them out of the group."));
      } else if (entries.isEmpty()) {
        findings.add(
            pattern.hasWildcard() || remembered.contains(pattern)
                ? new Finding(false, "No table matches " + pattern + " at present.")
                : fault(
                    true,
                    "the table "
                        + pattern
                        + " does not exist, or may not be read\nCorrect the group's tables, or grant SELECT on it."));
      } else if (entries.size() > 1 && !pattern.hasWildcard()) {
        findings.add(
            fault(
                true,
                "%s may mean %s or %s\nPut the name in double quotes."
                    .formatted(
                        pattern, entries.get(0).name().quoted(), entries.get(1).name().quoted())));
      } else {
        for (Dialect.Entry entry : entries) {
          String obstacle =
              entry.view()
                  ? "is a view, so it has no log of its own\nPoll it instead."
                  : entry.obstacle();
          if (obstacle == null) {
            tables.add(entry.name());
          } else {
            findings.add(fault(strict || !pattern.hasWildcard(), entry.name() + " " + obstacle));
          }
        }
      }
    }
    return findings;
  }

  private Finding fault(boolean fault, String causeAndMend) {
    int split = causeAndMend.lastIndexOf('\n');
    return new Finding(
        fault,
        catalog
            .line()
            .invalid(causeAndMend.substring(0, split), causeAndMend.substring(split + 1))
            .getMessage());
  }
}
