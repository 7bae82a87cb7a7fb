package dev.tailrace.stream;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.store.Home;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// One source's feed and tracked tables in the home database.
final class FeedStore {
  /// A row of `tailrace.feeds`.
  record Progress(long written, long head, Position position, long commitMicros, long bytes) {
    static final Progress NONE = new Progress(0, 0, new Position(0, 0, 0), 0, 0);
  }

  /// So many change rows are pruned at once, between two writes.
  private static final int PRUNED_ROWS = 50_000;

  final Home home;
  final Sql sql;
  private final Sql asOwner;
  private final String source;

  FeedStore(Home home, String source) {
    this.home = home;
    this.sql = home.database().sql();
    this.asOwner = home.asOwnerOf(source);
    this.source = source;
  }

  Progress progress() {
    return sql.find(
            "SELECT written, head, epoch, commit_position, ordinal, commit_micros, bytes FROM tailrace.feeds WHERE source = $1",
            row ->
                new Progress(
                    row.getLong(0),
                    row.getLong(1),
                    new Position(row.getInteger(2), row.getLong(3), row.getLong(4)),
                    row.getLong(5),
                    row.getLong(6)),
            source)
        .orElse(Progress.NONE);
  }

  /// By the source's numbers for them.
  Map<Long, Tracked> tracked() {
    return sql
        .list(
            "SELECT * FROM tailrace.tracked_tables WHERE source = $1 AND broken_because IS NULL",
            Tracked::new,
            source)
        .stream()
        .collect(Collectors.toMap(table -> table.tableId, table -> table));
  }

  /// Opens a transaction that moves the feed on, unless it has moved, or another instance runs the
  /// source.
  void begin(TextConnection connection, Progress from, Progress to) {
    var moved =
        connection.rows(
            """
            BEGIN; SET LOCAL lock_timeout = '200ms';
            UPDATE tailrace.feeds SET written = %s, head = %s, epoch = %s, commit_position = %s, ordinal = %s, commit_micros = %s, bytes = bytes + %s
            WHERE source = %s AND (written, epoch, commit_position, ordinal) = (%s, %s, %s, %s)
              AND EXISTS (SELECT FROM tailrace.sources WHERE name = source AND run_by = '%s')
            RETURNING 1
            """
                .formatted(
                    to.written(),
                    to.head(),
                    to.position().epoch(),
                    to.position().commit(),
                    to.position().ordinal(),
                    to.commitMicros(),
                    to.bytes() - from.bytes(),
                    Sql.literal(source),
                    from.written(),
                    from.position().epoch(),
                    from.position().commit(),
                    from.position().ordinal(),
                    Sessions.OWN));
    if (moved.isEmpty()) {
      throw Failure.passing("Another replica has taken over the source " + source + ".");
    }
  }

  /// Starts to track a table, from the next transaction on.
  void track(TableSchema table, TableName capturedAs, boolean atHome) {
    asOwner.execute(
        "INSERT INTO tailrace.feeds (source) VALUES ($1) ON CONFLICT DO NOTHING", source);
    asOwner.execute(
        """
        INSERT INTO tailrace.tracked_tables (source, table_id, schema_name, table_name, layout, pruned, pruned_at, since_commit, at_home)
        SELECT source, $2, $3, $4, $5::text::jsonb, head, now(), CASE WHEN f.epoch = s.epoch THEN f.commit_position ELSE 0 END, $6
        FROM tailrace.feeds f JOIN tailrace.sources s ON name = source WHERE source = $1
        """,
        source,
        table.id(),
        capturedAs.schema(),
        capturedAs.table(),
        Layout.of(table, UUID.randomUUID()).json(),
        atHome);
  }

  /// Makes a table's streams stale, and says whether it had been tracked.
  ///
  /// @param table null for all
  boolean breakOff(@Nullable Long table, String reason) {
    return !asOwner
        .list(
            "UPDATE tailrace.tracked_tables SET broken_because = $3 WHERE source = $1 AND table_id = coalesce($2, table_id) AND broken_because IS NULL RETURNING 1",
            row -> row,
            source,
            table,
            reason)
        .isEmpty();
  }

  /// Forgets streams whose views were dropped, marks the abandoned, and stops tracking what no
  /// stream needs.
  ///
  /// @return the streams that are stale, each with the reason
  List<String> tidy(long spared) {
    asOwner.execute(
        """
        DELETE FROM tailrace.streams WHERE id IN (
          SELECT id FROM tailrace.streams WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation) FOR UPDATE SKIP LOCKED)
        """);
    asOwner.execute(
        """
        UPDATE tailrace.streams k SET stale_because = 'its changes were not consumed within ' || stale_after
        WHERE (id, consumed_at) IN (
          SELECT id, consumed_at FROM tailrace.streams
          WHERE (id, consumed_at) IN (SELECT id, consumed_at FROM tailrace.stream_states WHERE source = $1 AND invalid_reason IS NULL AND stale_at < now())
          FOR NO KEY UPDATE SKIP LOCKED)
        """,
        source);
    asOwner.execute(
        """
        UPDATE tailrace.tracked_tables t SET broken_because = 'it is no longer tracked'
        WHERE source = $1 AND table_id <> $2 AND broken_because IS NULL
          AND NOT EXISTS (SELECT FROM tailrace.streams WHERE tracked = t.id AND stale_because IS NULL)
        """,
        source,
        spared);
    // Another stream's initial rows would otherwise be kept for a stream that has nothing to
    // consume.
    asOwner.execute(
        """
        UPDATE tailrace.streams k SET consumed = idle.head FROM (
          SELECT k.id, s.head FROM tailrace.streams k JOIN tailrace.stream_states s USING (id, consumed)
          WHERE s.source = $1 AND NOT s.has_data AND s.initial_from IS NULL
            AND EXISTS (SELECT FROM tailrace.changes_log c WHERE c.tracked = s.tracked AND seq > s.consumed AND seq <= s.head)
          FOR NO KEY UPDATE OF k SKIP LOCKED) idle
        WHERE k.id = idle.id
        """,
        source);
    return sql.list(
        "SELECT format('The stream %s is stale: %s.', relation, invalid_reason) FROM tailrace.stream_states WHERE source = $1 AND invalid_reason IS NOT NULL",
        row -> row.getString(0), source);
  }

  /// Returns the bytes that it has freed, which are 0 once nothing is left to prune.
  long prune(long spared) {
    return asOwner
        .row(
            "SELECT tailrace.prune($1, ARRAY(SELECT id FROM tailrace.tracked_tables WHERE source = $1 AND table_id = $2), $3)",
            source,
            spared,
            PRUNED_ROWS)
        .getLong(0);
  }
}
