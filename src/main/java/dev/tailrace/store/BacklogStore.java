package dev.tailrace.store;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.postgres.Sql;
import io.vertx.core.buffer.Buffer;
import io.vertx.mutiny.sqlclient.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One group's backlog and dead letters, as opaque chunks of events.
public final class BacklogStore {

  @SuppressWarnings("ArrayRecordComponent")
  public record StoredChunk(long id, int events, long oldestCommitMicros, byte[] bytes) {}

  /// An amount of stored events.
  public record Size(long events, long bytes) {

    public static final Size NONE = new Size(0, 0);

    public Size plus(Size other) {
      return new Size(events + other.events, bytes + other.bytes);
    }

    public Size minus(Size other) {
      return new Size(events - other.events, bytes - other.bytes);
    }
  }

  /// @param lastId of the newest chunk, or 0
  /// @param oldestCommitMicros of the oldest, or 0
  /// @param gap set while the group is cut off
  public record Summary(
      Size waiting, Size dead, long lastId, long oldestCommitMicros, @Nullable String gap) {}

  public record DeadLetter(
      long id, Instant refusedAt, String table, @Nullable String key, String reason, long bytes) {}

  private static final String CHOSEN = "group_name = $1 AND ($2::bigint IS NULL OR id = $2)";

  private final Sql sql;
  private final String group;

  BacklogStore(Sql sql, String group) {
    this.sql = sql;
    this.group = group;
  }

  public Summary summary() {
    Row row =
        sql.row(
            """
            SELECT *, (SELECT cut_off FROM tailrace.groups WHERE name = $1)
            FROM (SELECT coalesce(sum(events), 0), coalesce(sum(length(chunk)), 0), coalesce(max(id), 0),
                      coalesce(min(oldest_commit_micros), 0)
               FROM tailrace.backlog WHERE group_name = $1) waiting,
              (SELECT count(*), coalesce(sum(length(chunk)), 0)
               FROM tailrace.dead_letters WHERE group_name = $1) dead
            """,
            group);
    return new Summary(
        size(row, 0), size(row, 4), row.getLong(2), row.getLong(3), row.getString(6));
  }

  public void setGap(@Nullable String gap) {
    sql.execute("UPDATE tailrace.groups SET cut_off = $2 WHERE name = $1", group, gap);
  }

  /// Returns the chunk's id.
  public long append(int events, long oldestCommitMicros, byte[] chunk) {
    return sql.row(
            "INSERT INTO tailrace.backlog (group_name, events, oldest_commit_micros, chunk) VALUES ($1, $2, $3, $4) RETURNING id",
            group,
            events,
            oldestCommitMicros,
            Buffer.buffer(chunk))
        .getLong(0);
  }

  /// The same for a snapshot's rows, whose progress is stored with them or not at all. So is the
  /// group's checkpoint, or a source that numbers its own marks might use their position again.
  public long append(
      int events,
      long oldestCommitMicros,
      byte[] chunk,
      SnapshotStore.Progress progress,
      Checkpoint end) {
    var values = new ArrayList<@Nullable Object>(List.of(group, events));
    values.addAll(progress.values());
    values.addAll(
        List.of(
            oldestCommitMicros,
            Buffer.buffer(chunk),
            end.position().commit(),
            end.position().ordinal(),
            end.latestCommitMicros()));
    return sql.row(
            """
            WITH saved AS (%s WHERE id = $3),
            passed AS (INSERT INTO tailrace.checkpoints SELECT source, 'group ' || name, $10, $11, $12 FROM tailrace.groups WHERE name = $1 %s)
            INSERT INTO tailrace.backlog (group_name, events, oldest_commit_micros, chunk) VALUES ($1, $2, $8, $9) RETURNING id
            """
                .formatted(SnapshotStore.SAVE, Ownership.ONLY_FORWARD),
            values.toArray())
        .getLong(0);
  }

  /// The next chunks: one at least, and more while they stay within `maxBytes`.
  public List<StoredChunk> after(long id, long maxBytes) {
    return sql.list(
        """
        SELECT id, events, oldest_commit_micros, chunk
        FROM (SELECT *, sum(length(chunk)) OVER (ORDER BY id) - length(chunk) AS ahead
              FROM (SELECT * FROM tailrace.backlog WHERE group_name = $1 AND id > $2
                    ORDER BY id LIMIT 100) next) counted
        WHERE ahead < $3 ORDER BY id
        """,
        row ->
            new StoredChunk(
                row.getLong(0),
                row.getInteger(1),
                row.getLong(2),
                row.getDelegate().getBuffer(3).getBytes()),
        group,
        id,
        maxBytes);
  }

  /// Returns what was deleted.
  public Size deleteThrough(long id) {
    return size(
        sql.row(
            """
            WITH gone AS (DELETE FROM tailrace.backlog WHERE group_name = $1 AND id <= $2
                          RETURNING events, length(chunk))
            SELECT coalesce(sum(events), 0), coalesce(sum(length), 0) FROM gone
            """,
            group,
            id),
        0);
  }

  public void addDeadLetter(
      String table, @Nullable String key, String reason, long commitMicros, byte[] chunk) {
    sql.execute(
        """
        INSERT INTO tailrace.dead_letters (group_name, table_name, event_key, reason, oldest_commit_micros, chunk)
        VALUES ($1, $2, $3, $4, $5, $6)
        """,
        group,
        table,
        key,
        reason.replace("\0", ""),
        commitMicros,
        Buffer.buffer(chunk));
  }

  public List<DeadLetter> deadLetters(long afterId, int limit) {
    return sql.list(
        """
        SELECT id, refused_at, table_name, event_key, reason, length(chunk)::bigint
        FROM tailrace.dead_letters WHERE group_name = $1 AND id > $2 ORDER BY id LIMIT $3
        """,
        row ->
            new DeadLetter(
                row.getLong(0),
                row.getOffsetDateTime(1).toInstant(),
                row.getString(2),
                row.getString(3),
                row.getString(4),
                row.getLong(5)),
        group,
        afterId,
        limit);
  }

  /// Moves one dead letter, or all, to the end of the backlog, and returns how many.
  public long requeue(@Nullable Long id) {
    return sql.row(
            """
            WITH gone AS (DELETE FROM tailrace.dead_letters WHERE %s RETURNING *),
            queued AS (INSERT INTO tailrace.backlog (group_name, events, oldest_commit_micros, chunk)
                       SELECT group_name, 1, oldest_commit_micros, chunk FROM gone ORDER BY id)
            SELECT count(*) FROM gone
            """
                .formatted(CHOSEN),
            group,
            id)
        .getLong(0);
  }

  /// Deletes one dead letter, or all, and returns how many.
  public long discard(@Nullable Long id) {
    return sql.row(
            "WITH gone AS (DELETE FROM tailrace.dead_letters WHERE "
                + CHOSEN
                + " RETURNING 1) SELECT count(*) FROM gone",
            group,
            id)
        .getLong(0);
  }

  private static Size size(Row row, int column) {
    return new Size(row.getLong(column), row.getLong(column + 1));
  }
}
