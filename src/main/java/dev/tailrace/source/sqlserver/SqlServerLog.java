package dev.tailrace.source.sqlserver;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.Signal;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSelection;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.Relay;
import dev.tailrace.source.relay.RelayedLog;
import io.vertx.mutiny.sqlclient.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// A database's change tables as one log. Tailrace enables nothing there: it says what to run.
final class SqlServerLog extends RelayedLog {
  private static final Logger LOG = Logger.getLogger(SqlServerLog.class);
  private static final Duration POLL = Duration.ofMillis(250);

  /// Each try at an exact snapshot waits for the capture job.
  private static final int EXACT_TRIES = 3;

  private static final String UNCAPTURED =
      """
      SELECT OBJECT_SCHEMA_NAME(c.object_id), OBJECT_NAME(c.object_id), c.name, t.capture_instance
      FROM cdc.change_tables t JOIN sys.columns c ON c.object_id = t.source_object_id
      WHERE c.is_computed = 0 AND c.is_column_set = 0
        AND NOT EXISTS (SELECT * FROM cdc.change_tables n WHERE n.source_object_id = t.source_object_id AND n.create_date > t.create_date)
        AND NOT EXISTS (SELECT * FROM cdc.captured_columns cc WHERE cc.object_id = t.object_id AND cc.column_id = c.column_id)\
      """;

  private final Line line;
  private final Supplier<Line> lines;
  private final ChangeTables cdc;
  private final CaptureJob job;

  /// Any place that the reader has been at, from which later transactions can be counted.
  private volatile @Nullable Place known;

  private volatile List<String> problems = List.of();
  private boolean announced;

  /// @param lines gives further connections
  SqlServerLog(Line line, Supplier<Line> lines, TableRegistry registry) {
    super(new SqlServerDialect(line), registry);
    this.line = line;
    this.lines = lines;
    this.cdc = new CdcSchema(line);
    this.job = new CaptureJob(cdc, POLL);
  }

  /// Any number may read change tables, so reading is all that there is to check.
  @Override
  public void checkRoom() {
    if (Settings.of(line).captures()) {
      cdc.lastCommit();
    }
  }

  /// After a recovery, what was remembered of the tables belongs to another history.
  @Override
  public Start open() {
    // The job is made with the first instance.
    if (!cdc.instances().isEmpty()) {
      job.awaitPresent();
    }
    Place place = cdc.lastCommit().map(Place::at).orElse(Place.FIRST);
    registry.save(entries(registry.all(), place.lsn()));
    known = place;
    return new Start(
        place.bookmark(),
        place.tick(),
        1000
            * line.row("SELECT DATEDIFF_BIG(MILLISECOND, '19700101', SYSUTCDATETIME())")
                .getLong(0));
  }

  @Override
  public String verify(String history, long commit, long furthest) {
    new LogScan(cdc, registry).verify(Place.parse(history), furthest);
    return history;
  }

  @Override
  public Coverage cover(TableSelection selection) {
    var warnings = new ArrayList<>(super.cover(selection).warnings());
    List<CapturedTable> added =
        registry.all().stream()
            .filter(table -> table.membership() != 0 && Lineage.of(table).isEmpty())
            .toList();
    List<CapturedTable> entries =
        added.isEmpty()
            ? List.of()
            : entries(added, cdc.lastCommit().map(Commit::lsn).orElse(Lsn.ZERO));
    registry.save(entries);
    warnings.addAll(uncaptured(selection));
    problems = registry.all().isEmpty() ? List.of() : job.problem().stream().toList();
    return new Coverage(
        entries.stream().filter(table -> table.membership() == 0).map(CapturedTable::name).toList(),
        warnings);
  }

  @Override
  public boolean release(TableSelection selection) {
    synchronized (registry) {
      return super.release(selection);
    }
  }

  @Override
  public List<Finding> examine(TableSelection selection) {
    var findings = new ArrayList<>(super.examine(selection));
    Settings settings = Settings.of(line);
    if (settings.faults(line).isEmpty() && !cdc.instances().isEmpty()) {
      job.problem().ifPresent(problem -> findings.add(new Finding(true, problem)));
      uncaptured(selection).forEach(warning -> findings.add(new Finding(false, warning)));
    }
    if (!settings.allowsSnapshots()) {
      findings.add(
          Finding.advice(
              "Snapshots and diffs need snapshot isolation, which the database does not allow.",
              Connections.ALLOW_SNAPSHOTS));
    }
    return findings;
  }

  @Override
  public List<String> problems() {
    return problems;
  }

  /// Waits for the capture job.
  @Override
  public long end() {
    job.awaitPresent();
    return captured().tick();
  }

  @Override
  protected void start(Relay target, Resume from) {
    if (!announced) {
      announced = true;
      LOG.warn(
          "The SQL Server source is a preview. It follows Microsoft's documentation, and has not met a real server.");
    }
    Place first = Place.parse(from.history());
    known = first;
    target.reach(first.tick(), null);
    var stop = new Signal();
    target.start(() -> read(target, first, stop), stop::raise);
  }

  @Override
  protected LongPredicate committed() {
    return upTo(captured());
  }

  @Override
  protected Dialect connect() {
    return new SqlServerDialect(lines.get());
  }

  /// A snapshot has the columns that the table's next change will have.
  @Override
  protected Optional<Dialect.Table> find(Dialect connection, long table) {
    return newest(table).map(cdc::layout).map(((SqlServerDialect) connection)::table);
  }

  /// A snapshot has no LSN. It shows what had been captured before it began, and perhaps more. It
  /// is exact if the table had no change from then until after it began.
  @Override
  protected Sight beginScan(Dialect connection, Dialect.Table table, boolean exact) {
    for (int tries = 0; tries < EXACT_TRIES; tries++) {
      Instance instance =
          newest(table.schema().id())
              .orElseThrow(() ->
                  line.passing(
                      "the capture instance of "
                          + table.schema().name()
                          + " has just been disabled"));
      if (exact && cdc.layout(instance).fields().stream().anyMatch(Field::losesOldValues)) {
        throw Failure.refused(
            "%s has no key, and the log omits the old values of its text, ntext or image columns, so a snapshot cannot be matched with it.\nGive it a primary key, or cancel the snapshot."
                .formatted(instance.table()));
      }
      Place before = captured();
      connection.begin();
      // The view is fixed by the first read, and not by BEGIN.
      connection.line().rows("SELECT TOP (1) 1 FROM " + table.from());
      if (!exact || isUnchanged(instance, before)) {
        return new Sight(upTo(before), exact);
      }
      connection.end();
    }
    throw Failure.refused(
        "%s has no key, and changes too often for a snapshot to be matched with the log.\nGive it a primary key, or ask again when it is quiet."
            .formatted(table.schema().name()));
  }

  private void read(Relay target, Place first, Signal stop) {
    try (Line own = lines.get()) {
      var scan = new LogScan(new CdcSchema(own), registry);
      Place place = first;
      while (!stop.isRaised()) {
        Place next = scan.step(place, target);
        if (next.equals(place)) {
          stop.await(POLL);
        } else if (!stop.isRaised()) {
          known = next;
        }
        place = next;
      }
    }
  }

  /// The place after the last transaction that the change tables hold.
  private Place captured() {
    if (!(known instanceof Place place)) {
      throw line.passing("its changes are not being read yet");
    }
    return cdc.lastCommit()
        .filter(last -> place.lsn().isBefore(last.lsn()))
        .map(last ->
            new Place(place.count() + cdc.count(place.lsn(), last.lsn()), last.lsn(), last.stamp()))
        .orElse(place);
  }

  private boolean isUnchanged(Instance instance, Place since) {
    job.awaitPresent();
    return cdc.changes(
            instance, new ChangeTables.Span.Between(since.lsn().next(), captured().lsn().next()), 1)
        .rows()
        .isEmpty();
  }

  private static LongPredicate upTo(Place place) {
    return id -> id <= place.count();
  }

  private Optional<Instance> newest(long table) {
    return cdc.instances().stream()
        .filter(instance -> instance.table().id() == table)
        .reduce((_, later) -> later);
  }

  /// The tables as captured after an LSN. One that has no instance is left for a later [#cover].
  private List<CapturedTable> entries(Collection<CapturedTable> tables, Lsn after) {
    Map<TableName, List<Instance>> instances =
        cdc.instances().stream().collect(Collectors.groupingBy(Instance::table));
    return tables.stream()
        .map(table ->
            instances.get(table.name()) instanceof List<Instance> present
                ? Lineage.startingAfter(after, present).entryOf(table.name())
                : new CapturedTable(
                    table.id(), table.name(), table.name(), List.of(), 0, Map.of(), Map.of()))
        .toList();
  }

  private List<String> uncaptured(TableSelection selection) {
    var warnings = new ArrayList<String>();
    for (Row row : line.rows(UNCAPTURED)) {
      var table = new TableName(row.getString(0), row.getString(1));
      if (selection.matches(table)) {
        warnings.add(
            "The column %s of %s is not in its capture instance, so events lack it.\nTo add it, run %s"
                .formatted(
                    row.getString(2), table, Transact.enable(table, row.getString(3) + "_2")));
      }
    }
    return warnings;
  }
}
