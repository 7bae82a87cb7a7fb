package dev.tailrace.store;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One source's snapshots: those that are asked for, their progress, and those that are offered.
public final class SnapshotStore {
  /// @param replace whether a TRUNCATE goes first
  /// @param cursor where it has got to, in the source's own terms
  public record Request(
      long id,
      Subscription subscription,
      @Nullable String condition,
      boolean replace,
      @Nullable String cursor,
      long rows) {}

  public record Progress(long id, @Nullable String cursor, long rows, long estimate, boolean done) {
    List<@Nullable Object> values() {
      return Arrays.<@Nullable Object>asList(id, done ? null : cursor, rows, estimate, done);
    }
  }

  /// @param state `pending`, `done`, `failed`, or `none` if one is only offered
  /// @param note what it waits for, or why it failed
  public record Report(
      String consumer,
      TableName table,
      String state,
      long rows,
      long estimate,
      @Nullable String note,
      @Nullable String offeredBecause) {}

  /// Stores a [Progress], whose values are the parameters from the third on.
  static final String SAVE =
      """
      UPDATE tailrace.snapshots
         SET cursor = $4, rows = $5, estimate = $6, note = NULL, state = CASE WHEN $7 THEN 'done' ELSE state END
      """;

  static final String START_AGAIN =
"""
ON CONFLICT (source, consumer, table_id) DO UPDATE
SET id = DEFAULT, state = 'pending', condition = excluded.condition, replace = excluded.replace, cursor = NULL, rows = 0, note = NULL,
    offered_because = CASE WHEN NOT excluded.replace THEN snapshots.offered_because END
""";

  private final Sql sql;
  private final String source;

  private final Sql asOwner;

  SnapshotStore(Sql sql, Sql asOwner, String source) {
    this.asOwner = asOwner;
    this.sql = sql;
    this.source = source;
  }

  public List<Request> pending() {
    return sql.list(
        "SELECT id, consumer, table_id, condition, replace, cursor, rows FROM tailrace.snapshots WHERE source = $1 AND state = 'pending' ORDER BY id",
        row ->
            new Request(
                row.getLong(0),
                new Subscription(row.getString(1), row.getLong(2)),
                row.getString(3),
                row.getBoolean(4),
                row.getString(5),
                row.getLong(6)),
        source);
  }

  /// Returns false, with nothing changed, if that would cut short a snapshot that is under way. One
  /// that replaces its table may.
  public boolean request(
      String consumer, List<Long> tables, @Nullable String condition, boolean replace) {
    return !asOwner
        .list(
"""
INSERT INTO tailrace.snapshots (source, consumer, table_id, state, condition, replace)
SELECT source, consumer, table_id, 'pending', $4, $5 FROM tailrace.subscriptions
WHERE source = $1 AND consumer = $2 AND table_id = ANY ($3) AND ($5 OR NOT EXISTS (
  SELECT FROM tailrace.snapshots WHERE source = $1 AND consumer = $2 AND table_id = ANY ($3) AND state = 'pending'))
ORDER BY table_id
"""
                + START_AGAIN
                + "RETURNING id",
            row -> row,
            source,
            consumer,
            tables.toArray(Long[]::new),
            condition,
            replace)
        .isEmpty();
  }

  /// Gives up snapshots, and declines those that are offered.
  public void cancel(String consumer, List<Long> tables) {
    asOwner.execute(
        "DELETE FROM tailrace.snapshots WHERE source = $1 AND consumer = $2 AND table_id = ANY ($3)",
        source,
        consumer,
        tables.toArray(Long[]::new));
  }

  /// Tells every group of a table that its copy may be wrong.
  public void offer(long table, String reason) {
    asOwner.execute(
"""
INSERT INTO tailrace.snapshots (source, consumer, table_id, state, offered_because)
SELECT source, consumer, table_id, 'none', $3 FROM tailrace.subscriptions WHERE source = $1 AND table_id = $2 AND consumer LIKE 'group %'
        ON CONFLICT (source, consumer, table_id) DO UPDATE SET offered_because = excluded.offered_because
""",
        source, table, reason);
  }

  /// Returns false if the snapshot has been cancelled or asked for anew.
  public boolean save(Ownership owner, Progress progress) {
    return owner
        .write(
            Ownership.LOCK_SOURCE
                + ", saved AS ("
                + SAVE
                + "FROM owner WHERE id = $3 RETURNING id) SELECT EXISTS (SELECT FROM saved) FROM owner",
            progress.values().toArray())
        .getBoolean(0);
  }

  public void note(long id, String note, boolean failed) {
    asOwner.execute(
        "UPDATE tailrace.snapshots SET note = $2, state = CASE WHEN $3 THEN 'failed' ELSE state END WHERE id = $1",
        id,
        note,
        failed);
  }

  /// @param consumer null for all
  public List<Report> reports(@Nullable String consumer) {
    return sql.list(
"""
SELECT consumer, present_schema, present_table, state, rows, estimate, note, offered_because
FROM tailrace.snapshots s JOIN tailrace.captured_tables t ON (t.source, t.id) = (s.source, s.table_id)
WHERE s.source = $1 AND consumer = coalesce($2, consumer) ORDER BY s.id
""",
        row ->
            new Report(
                row.getString(0),
                new TableName(row.getString(1), row.getString(2)),
                row.getString(3),
                row.getLong(4),
                row.getLong(5),
                row.getString(6),
                row.getString(7)),
        source,
        consumer);
  }
}
