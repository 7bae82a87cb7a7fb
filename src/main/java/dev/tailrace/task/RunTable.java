package dev.tailrace.task;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.postgres.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// The runs in `tailrace.task_runs`, from their claim to their end. Every write checks the claim's
/// token, so a worker that has lost its run changes nothing.
record RunTable(Sql sql) {

  private static final String CLAIMED = " WHERE id = $1 AND token = $2 AND state = 'EXECUTING'";

  /// A run that keeps being interrupted starts once a second.
  private static final String AGAIN =
      """
      UPDATE tailrace.task_runs
      SET state = 'SCHEDULED', token = NULL, not_before = query_start_time + interval '1 second',
          query_start_time = NULL
      """;

  /// The right to execute a run, and what to execute.
  ///
  /// @param predecessors their return values by name, as JSON
  record Claim(
      UUID run,
      UUID token,
      UUID taskId,
      TableName task,
      String searchPath,
      @Nullable String condition,
      List<String> statements,
      Duration timeout,
      String predecessors) {}

  record Outcome(TableName task, Run.State state, @Nullable String message) {}

  /// @param lockKey an advisory lock that the executing session holds already
  Optional<Claim> claim(UUID run, long lockKey) {
    return sql.find(
        """
        UPDATE tailrace.task_runs r
        SET state = 'EXECUTING', token = gen_random_uuid(), lock_key = $2,
            query_start_time = clock_timestamp(), error_message = NULL
        FROM tailrace.tasks t
        WHERE r.id = $1 AND r.state = 'SCHEDULED' AND r.not_before <= now() AND t.id = r.task_id
          AND EXISTS (SELECT FROM tailrace.replicas WHERE id = $3 AND NOT expelled)
        RETURNING r.token, t.id, t.schema_name, t.name, t.search_path, t.condition, t.statements, t.timeout_ms,
          (SELECT coalesce(jsonb_object_agg(p.name, done.return_value), '{}')::text
           FROM tailrace.tasks p
           LEFT JOIN tailrace.task_runs done
             ON done.group_id = r.group_id AND done.task_id = p.id AND done.state = 'SUCCEEDED'
           WHERE p.id = ANY (t.predecessors)) AS predecessors
        """,
        row ->
            new Claim(
                run,
                row.getUUID("token"),
                row.getUUID("id"),
                new TableName(row.getString("schema_name"), row.getString("name")),
                row.getString("search_path"),
                row.getString("condition"),
                List.of(row.getArrayOfStrings("statements")),
                Duration.ofMillis(row.getLong("timeout_ms")),
                row.getString("predecessors")),
        run,
        lockKey,
        Sessions.OWN);
  }

  boolean holds(Claim claim) {
    return sql.find(
            "SELECT FROM tailrace.task_runs" + CLAIMED, _ -> true, claim.run(), claim.token())
        .isPresent();
  }

  /// Says whether the run was still the claim's.
  boolean fail(Claim claim, String code, String message) {
    return sql.find(
            "UPDATE tailrace.task_runs SET state = 'FAILED', completed_time = now(), error_code = $3, error_message = left($4, 10000)"
                + CLAIMED
                + " RETURNING id",
            _ -> true,
            claim.run(),
            claim.token(),
            code,
            message)
        .isPresent();
  }

  /// Schedules a run again that ended through no fault of its own.
  void postpone(Claim claim, String reason) {
    sql.execute(
        AGAIN + ", error_message = left($3, 10000)" + CLAIMED, claim.run(), claim.token(), reason);
  }

  /// Schedules the runs again whose sessions have gone, which has rolled them back.
  void recover() {
    sql.execute(
        AGAIN
            + """
            WHERE completed_time IS NULL
              AND CASE WHEN state = 'EXECUTING' THEN pg_try_advisory_xact_lock(lock_key) END
            """);
  }

  void prune() {
    sql.execute(
        """
        DELETE FROM tailrace.task_runs r
        WHERE scheduled_time < now() - interval '7 days'
          AND NOT EXISTS (SELECT FROM tailrace.tasks t WHERE t.running AND t.group_id = r.group_id)
        """);
  }

  boolean isPending(UUID group) {
    return sql.row(
            "SELECT EXISTS (SELECT FROM tailrace.tasks WHERE waiting = $1 OR running AND group_id = $1)",
            group)
        .getBoolean(0);
  }

  /// The run that stands for a graph run: one that went wrong for good, or else the root's.
  Optional<Outcome> outcome(UUID group) {
    return sql.find(
        """
        SELECT schema_name, name, state, error_message
        FROM (SELECT DISTINCT ON (task_id) * FROM tailrace.task_runs WHERE group_id = $1
              ORDER BY task_id, attempt DESC) latest
        ORDER BY state IN ('SUCCEEDED', 'SKIPPED'), task_id <> root_id, completed_time LIMIT 1
        """,
        row ->
            new Outcome(
                new TableName(row.getString(0), row.getString(1)),
                Run.State.valueOf(row.getString(2)),
                row.getString(3)),
        group);
  }
}
