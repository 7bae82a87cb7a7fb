package dev.tailrace.source.poll;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.postgres.Database;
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

/// The log that polls write in the home database. Nothing is set up in the polled database.
final class PolledLog implements SourceLog {
  /// The log is kept beside its checkpoints, so it has one history, whichever server is polled.
  private static final String HISTORY = "polls";

  private final Origin origin;
  private final PollStore store;
  private final Roster roster;
  private final Alarm written = new Alarm();

  PolledLog(Origin origin, PollStore store, TableRegistry registry) {
    this.origin = origin;
    this.store = store;
    this.roster = new Roster(origin, store, registry);
  }

  @Override
  public void checkRoom() {
    Database home = store.home();
    if (!home.sql()
        .row("SELECT has_database_privilege(current_database(), 'TEMP')")
        .getBoolean(0)) {
      throw home.errors()
          .invalid(
              "a poll needs a temporary table there",
              "Run GRANT TEMP ON DATABASE %s TO %s;"
                  .formatted(
                      TableName.quote(home.url().database()), TableName.quote(home.url().user())));
    }
  }

  @Override
  public void checkTables(TableSelection selection, boolean strict) {
    roster.checks(selection, strict).forEach(Runnable::run);
  }

  /// There is no slot to hold.
  @Override
  public boolean isRead() {
    return false;
  }

  @Override
  public void requireUnread() {}

  @Override
  public Start open() {
    store.create();
    PollStore.Extent extent = store.extent().orElseThrow();
    return new Start(HISTORY, extent.first(), extent.micros());
  }

  @Override
  public String verify(String history, long commit, long furthest) {
    if (store.extent().filter(log -> log.first() <= commit && furthest <= log.next()).isEmpty()) {
      throw PollLogReader.gap(store, commit);
    }
    return HISTORY;
  }

  @Override
  public List<Finding> examine(TableSelection selection) {
    var findings = new ArrayList<>(Finding.of(this::checkRoom));
    roster.checks(selection, true).forEach(check -> findings.addAll(Finding.of(check)));
    if (store.isInstalled()) {
      roster.tables();
      roster.problems().forEach(problem -> findings.add(new Finding(true, problem)));
    }
    return findings;
  }

  @Override
  public List<String> problems() {
    return roster.problems();
  }

  @Override
  public void checkCondition(long table, String condition) {
    throw Failure.invalid(
        "A snapshot of a polled source reads its last poll, where no condition can be tested.\nSend the whole table, or poll a view that has the condition.");
  }

  @Override
  public TableReader tables() {
    return new VersionReader(origin.url(), store, written);
  }

  @Override
  public Coverage cover(TableSelection selection) {
    return new Coverage(List.of(), roster.cover(selection));
  }

  @Override
  public boolean release(TableSelection selection) {
    roster.release(name -> !selection.matches(name));
    return true;
  }

  @Override
  public boolean drop() {
    store.drop();
    return true;
  }

  @Override
  public long end() {
    return store.extent().map(PollStore.Extent::next).orElse(0L);
  }

  /// As far as the polls so far go. It starts none.
  @Override
  public long flush() {
    long end = end();
    written.ring();
    return end;
  }

  @Override
  public OptionalLong idOf(TableName table) {
    return origin.list().contains(table) ? OptionalLong.of(table.id()) : OptionalLong.empty();
  }

  @Override
  public Optional<TableSchema> describe(long table) {
    return store.find(table).map(PolledTable::layout).map(layout -> layout.schema(origin.url()));
  }

  /// A poll sees a TRUNCATE as deletes.
  @Override
  public TruncatedRows.Keeping keepTruncatedRows(Set<Long> tables) {
    return new TruncatedRows.Keeping("", true);
  }

  @Override
  public Map<Long, String> obstaclesToStreams(Set<Long> tables) {
    var obstacles = new HashMap<Long, String>();
    for (PolledTable table : store.tables()) {
      if (table.rowSecurity()) {
        obstacles.put(table.id(), ROW_SECURITY);
      } else if (table.layout() == null && table.problem() instanceof String problem) {
        obstacles.put(table.id(), "its first poll has failed. " + problem.replaceFirst("\\.$", ""));
      }
    }
    obstacles.keySet().retainAll(tables);
    return obstacles;
  }

  @Override
  public long retainedBytes() {
    return store.logBytes();
  }

  @Override
  public LogReader read(Resume from) {
    var poller = new Poller(new Poll(origin, store), roster, written);
    poller.start();
    return new PollLogReader(origin.url(), store, poller, written, from.checkpoint());
  }
}
