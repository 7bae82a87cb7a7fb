package dev.tailrace.store;

import dev.tailrace.postgres.Sessions;
import dev.tailrace.postgres.Sql;
import io.vertx.mutiny.sqlclient.Row;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Requests from one replica to another. Each is taken at most once.
public final class CallStore {
  public record Call(UUID id, String request) {}

  private final Sql sql;

  CallStore(Sql sql) {
    this.sql = sql;
  }

  public void add(UUID id, UUID callee, String request) {
    sql.execute(
        "INSERT INTO tailrace.calls (id, caller, callee, request) VALUES ($1, $2, $3, $4) RETURNING pg_notify($5, callee::text)::text",
        id,
        Sessions.OWN,
        callee,
        request,
        ReplicaStore.CHANNEL);
  }

  /// Those that wait for this replica.
  public List<Call> take() {
    return sql.list(
        "UPDATE tailrace.calls SET taken = true WHERE callee = $1 AND NOT taken RETURNING id, request",
        row -> new Call(row.getUUID(0), row.getString(1)),
        Sessions.OWN);
  }

  public void answer(UUID id, String reply) {
    sql.execute(
        "UPDATE tailrace.calls SET reply = $2 WHERE id = $1 RETURNING pg_notify($3, id::text)::text",
        id,
        reply,
        ReplicaStore.CHANNEL);
  }

  /// How a call has ended. With no reply, its callee has gone, or it was withdrawn.
  public record End(boolean taken, @Nullable String reply) {}

  /// Removes a call if it has ended.
  ///
  /// @param withdraw whether one that has not been taken ends now
  public Optional<End> collect(UUID id, boolean withdraw) {
    Row row =
        sql.row(
            """
            WITH ended AS (
              DELETE FROM tailrace.calls WHERE id = $1 AND (reply IS NOT NULL OR $2 AND NOT taken
                OR NOT EXISTS (SELECT FROM tailrace.replicas r WHERE r.id = callee))
              RETURNING taken, reply)
            SELECT (SELECT taken FROM ended), (SELECT reply FROM ended), EXISTS (SELECT FROM tailrace.calls WHERE id = $1)
            """,
            id,
            withdraw);
    if (row.getBoolean(0) instanceof Boolean taken) {
      return Optional.of(new End(taken, row.getString(1)));
    }
    // A crash of the server empties the table.
    return row.getBoolean(2) ? Optional.empty() : Optional.of(new End(true, null));
  }
}
