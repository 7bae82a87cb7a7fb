package dev.tailrace.source.poll;

import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.postgres.TextConnection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/// One source's polled tables and log in the home database.
record PollStore(Database home, String source, UUID instance) {

  /// The log holds the commits from `first` to just before `next`.
  record Extent(long first, long next, long micros) {}

  /// So many changes are pruned at once, between two checkpoints.
  private static final int PRUNED_CHANGES = 200_000;

  Sql sql() {
    return home.sql();
  }

  boolean isInstalled() {
    return sql()
        .row(
            "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'tailrace' AND tablename = 'poll_logs')")
        .getBoolean(0);
  }

  void create() {
    sql()
        .execute(
            "INSERT INTO tailrace.poll_logs (source) VALUES ($1) ON CONFLICT DO NOTHING", source);
  }

  Optional<Extent> extent() {
    return sql()
        .find(
            """
            SELECT coalesce((SELECT min(commit) FROM tailrace.poll_commits WHERE source = $1), head + 1), head + 1, micros
            FROM tailrace.poll_logs WHERE source = $1
            """,
            row -> new Extent(row.getLong(0), row.getLong(1), row.getLong(2)),
            source);
  }

  long logBytes() {
    return sql()
        .row(
            "SELECT coalesce(sum(bytes), 0)::bigint FROM tailrace.poll_commits WHERE source = $1",
            source)
        .getLong(0);
  }

  /// Those that have waited longest come first.
  List<PolledTable> tables() {
    return sql()
        .list(
            """
            SELECT id, schema_name, table_name, layout::text, row_security, polls,
                   (extract(epoch FROM now() - coalesce(tried_at, 'epoch')) * 1000)::bigint, problem
            FROM tailrace.polled_tables WHERE source = $1 ORDER BY tried_at, id
            """,
            row ->
                new PolledTable(
                    row.getInteger(0),
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3) instanceof String layout ? RowLayout.read(layout) : null,
                    row.getBoolean(4),
                    row.getLong(5),
                    Duration.ofMillis(row.getLong(6)),
                    row.getString(7)),
            source);
  }

  Optional<PolledTable> find(long id) {
    return tables().stream().filter(table -> table.id() == id).findFirst();
  }

  void add(TableName name) {
    sql()
        .execute(
            """
            INSERT INTO tailrace.polled_tables (source, schema_name, table_name)
            SELECT $1, $3, $4 FROM tailrace.require_owner($1, $2) ON CONFLICT DO NOTHING
            """,
            source,
            instance,
            name.schema(),
            name.table());
  }

  void fail(PolledTable table, String problem) {
    sql()
        .execute(
            "UPDATE tailrace.polled_tables SET problem = $4, tried_at = now() FROM tailrace.require_owner($1, $2) WHERE id = $3",
            source,
            instance,
            table.number(),
            problem);
  }

  /// The table's row goes first, which waits for a poll that is being stored.
  void remove(PolledTable table) {
    write(
        "DELETE FROM tailrace.polled_tables WHERE id = %d; DELETE FROM tailrace.polled_rows WHERE polled = %1$d"
            .formatted(table.number()));
  }

  void drop() {
    tables().forEach(this::remove);
    write(
        "DELETE FROM tailrace.poll_logs WHERE source = %s; DELETE FROM tailrace.poll_changes WHERE source = %1$s"
            .formatted(Sql.literal(source)));
  }

  void mark(String text) {
    sql()
        .execute(
            "SELECT tailrace.add_poll_commit($1, 1, 0, NULL, NULL, $3), tailrace.require_owner($1, $2)::text",
            source,
            instance,
            text);
  }

  void requireOwner() {
    sql().execute("SELECT tailrace.require_owner($1, $2)::text", source, instance);
  }

  /// Discards what came before a commit, and says whether all of that is gone.
  boolean prune(long commit) {
    return sql()
        .row(
            """
            WITH commits AS (DELETE FROM tailrace.poll_commits WHERE source = $1 AND commit < $2),
            changes AS (
              DELETE FROM tailrace.poll_changes WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM tailrace.poll_changes WHERE source = $1 AND commit < $2 LIMIT $3)) RETURNING 1)
            SELECT count(*) < $3 FROM changes
            """,
            source,
            commit,
            PRUNED_CHANGES)
        .getBoolean(0);
  }

  Failure explain(SqlError refused) {
    return home.errors().explain(refused.error().state(), refused.error().message());
  }

  /// One transaction, which may take longer than the pool waits for a reply.
  private void write(String script) {
    try (var connection = TextConnection.open(home)) {
      connection.run(
          "%s; SELECT tailrace.require_owner(%s, '%s')"
              .formatted(script, Sql.literal(source), instance));
    } catch (SqlError e) {
      throw explain(e);
    }
  }
}
