package dev.tailrace.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.ServerError;
import dev.tailrace.source.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Reads each range in a read-only transaction of its own.
final class PostgresTableReader implements TableReader {
  private final Database database;
  private final Catalog catalog;
  private final SchemaLookup schemas;
  private @Nullable QueryConnection connection;

  /// The last table that was read. Its schema is shared by its chunks for as long as it holds.
  private @Nullable ScanTarget target;

  private @Nullable TableSchema schema;

  PostgresTableReader(Database database, Catalog catalog, SchemaLookup schemas) {
    this.database = database;
    this.catalog = catalog;
    this.schemas = schemas;
  }

  /// Fails unless a text is one condition on the table. It is parsed between two kinds of brackets,
  /// so that it can close neither.
  static void checkCondition(Database database, long table, String condition) {
    ScanTarget.find(database.sql(), table)
        .ifPresent(target ->
            checkCondition(
                database,
                target.relation().name(),
                target.from(),
                target.searchPath(true),
                condition));
  }

  /// @param searchPath the statement that sets it
  static void checkCondition(
      Database database, TableName table, String from, String searchPath, String condition) {
    database.inTransaction(sql -> {
      sql.script(
          "SET TRANSACTION READ ONLY; SET LOCAL lock_timeout = '5s'; SET LOCAL standard_conforming_strings = on;"
              + searchPath);
      for (String test : List.of("(%s\n)", "CASE WHEN %s\n THEN true END")) {
        sql.mistakeIn("SELECT FROM " + from + " WHERE " + test.formatted(condition) + " LIMIT 0")
            .ifPresent(mistake -> {
              throw Failure.invalid("This is not a condition on %s: %s.".formatted(table, mistake));
            });
      }
    });
  }

  @Override
  public Set<String> writers(long table) {
    Map<Long, Set<String>> all = catalog.writers();
    return all.isEmpty()
        ? Set.of()
        : catalog.members(List.of(table)).getOrDefault(table, List.of()).stream()
            .flatMap(member -> all.getOrDefault(member.id(), Set.of()).stream())
            .collect(Collectors.toSet());
  }

  @Override
  public LongPredicate visibility() {
    return Visibility.parse(database.sql().row("SELECT pg_current_snapshot()::text").getString(0));
  }

  @Override
  public @Nullable Scan scan(Range range) {
    ScanTarget before =
        target != null && target.relation().id() == range.table()
            ? target
            : ScanTarget.find(database.sql(), range.table()).orElse(null);
    if (before == null) {
      return null;
    }
    ScanTarget last = target;
    target = null;
    TableName name = before.relation().name();
    Visibility visibility = begin(before);
    ScanTarget locked =
        ScanTarget.find(database.sql(), range.table())
            .filter(now -> now.relation().name().equals(name))
            .orElseThrow(() -> database.errors().passing(name + " has just been renamed"));
    if (schema == null
        || last == null
        || !locked.relation().equals(last.relation())
        || !locked.uniqueKeys().equals(last.uniqueKeys())) {
      schema = schemas.schemaOf(locked.relation(), database.errors());
    }
    target = locked;
    return new PostgresScan(
        requireNonNull(connection),
        locked,
        schema,
        visibility,
        range,
        error -> explain(error, name, range.condition() != null));
  }

  @Override
  public void mark(String text) {
    // A commit is in the log once it is flushed here, whatever standbys there are.
    database
        .sql()
        .execute(
            "SELECT set_config('synchronous_commit', 'local', true), pg_logical_emit_message(true, $1, $2::text)::text",
            MARK_PREFIX,
            text);
  }

  /// The reader may be used again.
  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  /// The lock comes before the snapshot: a table that was rewritten after it would look empty.
  private Visibility begin(ScanTarget table) {
    if (connection == null) {
      connection = new QueryConnection(database);
    }
    connection.send(
        "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '2s'; LOCK %s IN ACCESS SHARE MODE; SELECT pg_current_snapshot()"
            .formatted(table.from())
            .getBytes(UTF_8));
    var rows = new ArrayList<Row>();
    while (!connection.isIdle()) {
      rows.addAll(
          connection.read(1, error -> explain(error, table.relation().name(), false)).rows());
    }
    return Visibility.parse(new String(rows.getFirst().bytesOf(0), UTF_8));
  }

  private Failure explain(ServerError error, TableName table, boolean hasCondition) {
    String role = TableName.quote(database.url().user());
    if (error.state().equals("42501") && error.message().contains("row-level security")) {
      return Failure.refused(
          "Row-level security would show a snapshot only part of %s.\nRun ALTER ROLE %s BYPASSRLS; or cancel the snapshot, then resume the group."
              .formatted(table, role));
    }
    if (error.state().equals("42501")) {
      return Failure.refused(
          "Cannot read %s for a snapshot: %s.\nRun GRANT SELECT ON %1$s TO %s; or cancel the snapshot, then resume the group."
              .formatted(table, error.message(), role));
    }
    // The server's words about data may quote a value that the group hides.
    return hasCondition
            && error.state().matches("(0A|2[125]|3[89]|42|P0).*")
            && !error.state().equals("42P01")
        ? Failure.invalid(
            "The condition fails on %s with SQLSTATE %s.\nCorrect it, and ask for the snapshot again."
                .formatted(table, error.state()))
        : database.errors().passing("cannot read " + table + ": " + error.message());
  }
}
