package dev.tailrace.source.postgres;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.postgres.Database;
import dev.tailrace.source.LogReader;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableReader;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.TruncatedRows;
import io.vertx.mutiny.sqlclient.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/// A replication slot and a publication of the same name.
final class PostgresLog implements SourceLog {

  private final Database database;
  private final String name;
  private final TableRegistry registry;
  private final Slot slot;
  private final Publication publication;
  private final Catalog catalog;
  private final TableCoverage coverage;

  PostgresLog(Database database, String name, TableRegistry registry) {
    this.database = database;
    this.name = name;
    this.registry = registry;
    this.slot = new Slot(database, name);
    this.publication = new Publication(database, name);
    this.catalog = new Catalog(database, name);
    this.coverage = new TableCoverage(database, catalog, publication, registry);
  }

  @Override
  public void checkRoom() {
    ReplicationConnection.open(database).close();
    slot.checkRoom();
    publication.checkRight();
  }

  @Override
  public void checkTables(TableSelection selection, boolean strict) {
    coverage.check(selection, strict);
  }

  @Override
  public boolean isRead() {
    return slot.isRead();
  }

  @Override
  public void requireUnread() {
    slot.requireUnread();
  }

  @Override
  public Start open() {
    // pgoutput looks the publication up as of each change, so it has to be older than the slot.
    boolean published = publication.isWhole();
    if (!published || !slot.isSound()) {
      slot.drop();
      slot.checkRoom();
      publication.createOrRepair();
      try {
        slot.create();
      } catch (Failure failure) {
        if (registry.all().isEmpty()) {
          publication.drop();
        }
        throw failure;
      }
    }
    coverage.forgetStrangers();
    Row now = database.sql().row("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint");
    return new Start(History.of(database).toString(), slot.confirmed(), now.getLong(0));
  }

  @Override
  public String verify(String history, long commit, long furthest) {
    History now = History.of(database);
    if (!now.continues(History.parse(history), furthest, database)) {
      throw database
          .errors()
          .gap(
              "it is %s, but the checkpoint at %s belongs to %s. The database was restored, or has failed over to a standby that was behind, or the URL names another one"
                  .formatted(now, Lsn.format(commit), history));
    }
    long end = end();
    if (end < commit) {
      throw database
          .errors()
          .gap(
              "its log ends at %s, before the checkpoint at %s. The database was restored, and changes that were delivered are undone"
                  .formatted(Lsn.format(end), Lsn.format(commit)));
    }
    slot.verify(commit);
    publication.verify();
    return now.toString();
  }

  @Override
  public List<Finding> examine(TableSelection selection) {
    var findings = new ArrayList<>(Finding.of(() -> ReplicationConnection.open(database).close()));
    if (!slot.isSound()) {
      findings.addAll(Finding.of(slot::checkRoom));
      findings.addAll(Finding.of(publication::checkRight));
    }
    findings.addAll(coverage.examine(selection));
    findings.addAll(Examination.server(database, name));
    return findings;
  }

  @Override
  public void checkCondition(long table, String condition) {
    PostgresTableReader.checkCondition(database, table, condition);
  }

  @Override
  public TableReader tables() {
    return new PostgresTableReader(database, catalog, new SchemaLookup(database.sql(), registry));
  }

  @Override
  public Coverage cover(TableSelection selection) {
    publication.verify();
    return coverage.extend(selection);
  }

  @Override
  public boolean release(TableSelection selection) {
    return coverage.release(selection);
  }

  @Override
  public boolean drop() {
    if (slot.isRead()) {
      return false;
    }
    slot.drop();
    // Publishing ends first, so that no table's old identity can make a write fail.
    publication.drop();
    return keepTruncatedRows(Set.of()).settled() && coverage.release(new TableSelection(List.of()));
  }

  @Override
  public long end() {
    return database.sql().row("SELECT (pg_current_wal_flush_lsn() - '0/0')::bigint").getLong(0);
  }

  @Override
  public long flush() {
    return database
        .sql()
        .row(
            """
            SELECT (CASE WHEN pg_current_wal_insert_lsn() = pg_current_wal_flush_lsn() THEN pg_current_wal_flush_lsn()
                         ELSE pg_logical_emit_message(true, $1, '') END - '0/0')::bigint,
                   set_config('synchronous_commit', 'local', true)
            """,
            TableReader.MARK_PREFIX)
        .getLong(0);
  }

  @Override
  public OptionalLong idOf(TableName table) {
    return catalog.entries().stream()
        .filter(entry -> entry.name().equals(table))
        .mapToLong(Catalog.Entry::id)
        .findFirst();
  }

  @Override
  public Optional<TableSchema> describe(long table) {
    return ScanTarget.find(database.sql(), table)
        .map(target ->
            new SchemaLookup(database.sql(), registry)
                .schemaOf(target.relation(), database.errors()));
  }

  @Override
  public TruncatedRows.Keeping keepTruncatedRows(Set<Long> tables) {
    return new TruncateTriggers(database, name).keep(tables);
  }

  @Override
  public Map<Long, String> obstaclesToStreams(Set<Long> tables) {
    return catalog.obstaclesToStreams(tables);
  }

  @Override
  public long retainedBytes() {
    return slot.retainedBytes();
  }

  @Override
  public LogReader read(Resume from) {
    Checkpoint checkpoint = from.checkpoint();
    // From the slot's own position, not the checkpoint: what comes again shows whether the log
    // still is the one that the checkpoint was taken in.
    var start = new Position(checkpoint.position().epoch(), slot.confirmed(), 0);
    return new PostgresReader(
        database,
        name,
        new Checkpoint(start, checkpoint.latestCommitMicros()),
        new SchemaLookup(database.sql(), registry));
  }
}
