package dev.tailrace.source.postgres;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Database;
import dev.tailrace.source.LogReader;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableReader;
import dev.tailrace.source.TableRegistry;
import io.vertx.mutiny.sqlclient.Row;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/// A log that is read from a replication slot through a publication, whoever has made them.
abstract sealed class SlotLog implements SourceLog permits PostgresLog, BorrowedLog {
  final Database database;
  final TableRegistry registry;
  final Slot slot;
  final Catalog catalog;
  private final String slotName;
  private final String publicationName;

  SlotLog(Database database, String slotName, String publicationName, TableRegistry registry) {
    this.database = database;
    this.registry = registry;
    this.slotName = slotName;
    this.publicationName = publicationName;
    this.slot = new Slot(database, slotName);
    this.catalog = new Catalog(database, publicationName);
  }

  /// Whether the publication exists, and sends every operation.
  abstract boolean isPublishing();

  final void verifyPublication() {
    if (!isPublishing()) {
      throw database
          .errors()
          .gap(
              "the publication "
                  + publicationName
                  + " has been dropped or altered, so changes were not logged");
    }
  }

  final void checkReplication() {
    ReplicationConnection.open(database).close();
  }

  /// Where the slot is, with whatever it holds already still to come.
  final Start start() {
    forgetStrangers();
    Row now = database.sql().row("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint");
    return new Start(History.of(database).toString(), slot.confirmed(), now.getLong(0));
  }

  @Override
  public boolean isRead() {
    return slot.isRead();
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
    verifyPublication();
    return now.toString();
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
        slotName,
        publicationName,
        new Checkpoint(start, checkpoint.latestCommitMicros()),
        new SchemaLookup(database.sql(), registry));
  }

  /// In a database that was restored from a dump, a remembered number may be another table's.
  private void forgetStrangers() {
    var names =
        catalog.entries().stream()
            .collect(Collectors.toMap(Catalog.Entry::id, Catalog.Entry::name));
    registry.forget(
        registry.all().stream()
            .filter(table -> table.names().noneMatch(name -> name.equals(names.get(table.id()))))
            .toList());
  }
}
