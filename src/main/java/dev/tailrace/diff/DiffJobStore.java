package dev.tailrace.diff;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Rejection;
import dev.tailrace.postgres.Database;
import dev.tailrace.store.JsonText;
import io.vertx.core.buffer.Buffer;
import io.vertx.mutiny.sqlclient.Row;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// The jobs in the home database, where every replica sees them.
final class DiffJobStore {
  private static final int MAX_RUNNING = 2;
  private static final int KEPT_JOBS = 50;

  /// A job that has not been heard of for this long has lost its instance.
  private static final int LEASE_SECONDS = 20;

  private final Database home;

  DiffJobStore(Database home) {
    this.home = home;
  }

  /// Forgets the oldest jobs that have ended, to make room.
  DiffJobReport add(JsonNode request) {
    expire();
    var added = new ArrayList<DiffJobReport>();
    home.inTransaction(sql -> {
      sql.script("SELECT pg_advisory_xact_lock(hashtext('tailrace.diff_jobs'))");
      added.addAll(
          sql.list(
              """
              INSERT INTO tailrace.diff_jobs (request) SELECT $1::text::jsonb
              WHERE (SELECT count(*) FROM tailrace.diff_jobs WHERE state = 'running') < $2
              RETURNING *, request::text AS json
              """,
              DiffJobStore::report,
              request.toString(),
              MAX_RUNNING));
      sql.execute(
          """
          DELETE FROM tailrace.diff_jobs WHERE id IN (
            SELECT id FROM tailrace.diff_jobs ORDER BY state = 'running' DESC, seen_at DESC OFFSET $1)
          """,
          KEPT_JOBS);
    });
    if (added.isEmpty()) {
      throw Rejection.conflict(
          "body",
          "%d diffs are running, which is the limit. Wait for one, or delete it."
              .formatted(MAX_RUNNING));
    }
    return added.getFirst();
  }

  /// Newest first.
  List<DiffJobReport> list() {
    expire();
    return home.sql()
        .list(
            "SELECT *, request::text AS json FROM tailrace.diff_jobs ORDER BY id DESC",
            DiffJobStore::report);
  }

  DiffJobReport get(long id) {
    expire();
    return home.sql()
        .find(
            "SELECT *, request::text AS json FROM tailrace.diff_jobs WHERE id = $1",
            DiffJobStore::report,
            id)
        .orElseThrow(() -> missing(id));
  }

  void delete(long id) {
    if (home.sql()
        .list("DELETE FROM tailrace.diff_jobs WHERE id = $1 RETURNING id", row -> row, id)
        .isEmpty()) {
      throw missing(id);
    }
  }

  /// Returns false if the job has been deleted, or given up for dead.
  boolean renew(long id, long rowsRead) {
    return !home.sql()
        .list(
            "UPDATE tailrace.diff_jobs SET rows_read = $2, seen_at = now() WHERE id = $1 AND state = 'running' RETURNING id",
            row -> row,
            id,
            rowsRead)
        .isEmpty();
  }

  void finish(long id, long rowsRead, Summary found, boolean truncated) {
    home.sql()
        .execute(
            """
            UPDATE tailrace.diff_jobs SET state = 'done', rows_read = $2, inserts = $3, updates = $4, deletes = $5, truncated = $6, seen_at = now()
            WHERE id = $1 AND state = 'running'
            """,
            id,
            rowsRead,
            found.inserts(),
            found.updates(),
            found.deletes(),
            truncated);
  }

  void fail(long id, String problem) {
    home.sql()
        .execute(
            "UPDATE tailrace.diff_jobs SET state = 'failed', problem = $2, seen_at = now() WHERE id = $1 AND state = 'running'",
            id,
            problem.replace('\0', ' '));
  }

  void addPiece(long id, int piece, byte[] bytes) {
    home.sql()
        .execute(
            "INSERT INTO tailrace.diff_output SELECT id, $2, $3 FROM tailrace.diff_jobs WHERE id = $1 FOR KEY SHARE",
            id,
            piece,
            Buffer.buffer(bytes));
  }

  /// Empty after the last. Fails if the job has gone, so that a part is never taken for the whole.
  Optional<byte[]> piece(long id, int piece) {
    var row =
        home.sql()
            .find(
                "SELECT bytes FROM tailrace.diff_jobs LEFT JOIN tailrace.diff_output ON job = id AND piece = $2 WHERE id = $1",
                each -> each.getDelegate(),
                id,
                piece)
            .orElseThrow(() -> missing(id));
    return Optional.ofNullable(row.getBuffer(0)).map(Buffer::getBytes);
  }

  private void expire() {
    home.sql()
        .execute(
            """
            UPDATE tailrace.diff_jobs SET state = 'failed', problem = $2
            WHERE state = 'running' AND seen_at < now() - $1::int * interval '1 second'
            """,
            LEASE_SECONDS,
            "The instance that ran it died, or lost the home database.\nStart it again. It may have applied its changes, or sent some of its events.");
  }

  private static Rejection missing(long id) {
    return Rejection.missing(
        "id", "No diff has the id %d. Only the latest %d are kept.".formatted(id, KEPT_JOBS));
  }

  private static DiffJobReport report(Row row) {
    String state = row.getString("state");
    return new DiffJobReport(
        row.getLong("id"),
        state,
        JsonText.parse(row.getString("json")),
        row.getLong("rows_read"),
        row.getLong("inserts"),
        row.getLong("updates"),
        row.getLong("deletes"),
        row.getBoolean("truncated"),
        row.getString("problem"),
        row.getOffsetDateTime("started_at").toInstant().toString(),
        state.equals("running") ? null : row.getOffsetDateTime("seen_at").toInstant().toString());
  }
}
