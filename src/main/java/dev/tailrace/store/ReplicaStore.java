package dev.tailrace.store;

import dev.tailrace.change.Failure;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.postgres.Sql;
import io.smallrye.mutiny.Uni;
import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// The replicas' leases, and which replica runs which source.
public final class ReplicaStore {
  /// Its payload is empty when sources may have come free, or else is the id of a replica or a
  /// call.
  public static final String CHANNEL = "tailrace_replicas";

  /// @param files see `tailrace.replicas`
  public record Member(
      UUID id, String name, Duration age, Map<String, String> files, long budgetUsed) {}

  /// Well within a lease, so that a connection that has gone silent is replaced in time.
  private static final Duration RENEWAL_TIMEOUT = Duration.ofSeconds(4);

  private final Sql sql;

  public ReplicaStore(Sql sql) {
    this.sql = sql;
  }

  /// On the connection that is to renew the lease.
  public void join(String name, Map<String, String> files) {
    sql.execute(
        "INSERT INTO tailrace.replicas (id, name, files) VALUES ($1, $2, $3)",
        Sessions.OWN,
        name,
        new JsonObject(Map.<String, Object>copyOf(files)));
  }

  /// Returns false if this replica has been expelled.
  public boolean renew(long budgetUsed) {
    return !sql.later(
            "UPDATE tailrace.replicas SET renewed_at = now(), backend = pg_backend_pid(), budget_used = $2 WHERE id = $1 AND NOT expelled RETURNING 1",
            row -> row,
            Sessions.OWN,
            budgetUsed)
        .ifNoItem()
        .after(RENEWAL_TIMEOUT)
        .failWith(() -> Failure.passing("The home database does not answer in time."))
        .await()
        .indefinitely()
        .isEmpty();
  }

  public List<Member> members() {
    return sql.list(
        "SELECT id, name, (extract(epoch FROM now() - joined_at) * 1000)::bigint, files, budget_used FROM tailrace.replicas WHERE NOT expelled ORDER BY joined_at, id",
        row ->
            new Member(
                row.getUUID(0),
                row.getString(1),
                Duration.ofMillis(row.getLong(2)),
                SourceStore.texts(row.getJsonObject(3)),
                row.getLong(4)));
  }

  /// Marks the other replicas that are dead or silent, and returns all that are marked. After a
  /// restart of the server, each has one lease's time to come back.
  public List<UUID> expel() {
    return sql.list(
        """
        UPDATE tailrace.replicas SET expelled = true
        WHERE id <> $1 AND (expelled
          OR greatest(renewed_at, pg_postmaster_start_time()) < now() - $2::int * interval '1 second'
          OR renewed_at > pg_postmaster_start_time()
            AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE pid = backend AND application_name = $3 || id))
        RETURNING id
        """,
        row -> row.getUUID(0),
        Sessions.OWN,
        (int) Lease.LENGTH.toSeconds(),
        Sessions.NAME_PREFIX);
  }

  /// Frees the sources of a replica that is expelled, or of this one.
  public Uni<Void> remove(UUID replica) {
    return sql.later(
            """
            WITH gone AS (DELETE FROM tailrace.replicas WHERE id = $1 AND (expelled OR id = $2) RETURNING id),
            calls AS (DELETE FROM tailrace.calls USING gone WHERE caller = gone.id),
            freed AS (
              UPDATE tailrace.sources SET run_by = NULL, fence = fence + 1, deposed = nullif(gone.id, $2)
              FROM gone WHERE run_by = gone.id)
            SELECT pg_notify($3, '')::text FROM gone
            """,
            row -> row,
            replica,
            Sessions.OWN,
            CHANNEL)
        .replaceWithVoid();
  }

  /// Says that these sources are to be run as this replica's file has them.
  public void stamp(Map<String, String> files) {
    sql.execute(
        "UPDATE tailrace.sources SET file = value FROM jsonb_each_text($1) WHERE name = key AND file <> value RETURNING pg_notify($2, '')::text",
        new JsonObject(Map.<String, Object>copyOf(files)),
        CHANNEL);
  }

  /// Takes a source, unless it has been taken or stamped since it was read.
  public void acquire(StoredSource source) {
    sql.execute(
        "UPDATE tailrace.sources SET run_by = $3, fence = fence + 1 WHERE name = $1 AND file = $2 AND run_by IS NULL",
        source.name(),
        source.file(),
        Sessions.OWN);
  }

  /// @param heir null for whichever replica takes it
  public void release(String source, @Nullable UUID heir) {
    sql.execute(
        "UPDATE tailrace.sources SET run_by = (SELECT id FROM tailrace.replicas WHERE id = $4), fence = fence + 1, deposed = NULL WHERE name = $1 AND run_by = $2 RETURNING pg_notify($3, '')::text",
        source,
        Sessions.OWN,
        CHANNEL,
        heir);
  }
}
