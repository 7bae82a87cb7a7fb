package dev.tailrace.task;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// What there is to do, by the home database's clock.
record Agenda(Sql sql) {

  /// A root that is resumed or has work.
  ///
  /// @param trigger its `WHEN`, if that is what starts it
  /// @param dueIn the time until its next tick, or until its trigger may fire
  record Root(
      UUID id,
      TableName name,
      boolean running,
      boolean needsPlan,
      @Nullable Trigger trigger,
      Duration dueIn) {}

  record Trigger(String condition, String searchPath, long timeoutMillis) {}

  record Queued(UUID run, Duration dueIn) {}

  List<Root> roots() {
    return sql.list(
        """
        SELECT id, schema_name, name, running, search_path, timeout_ms,
               CASE WHEN running
                 THEN (SELECT count(completed_time) <> ended_runs OR count(completed_time) = count(*)
                       FROM tailrace.task_runs r WHERE r.group_id = t.group_id)
                 ELSE waiting IS NOT NULL OR schedule IS NOT NULL AND coalesce(next_time <= now(), true)
               END AS needs_plan,
               CASE WHEN resumed AND schedule IS NULL THEN condition END AS trigger,
               coalesce(ceil(extract(epoch FROM next_time - now()) * 1000), 0)::bigint AS due_in
        FROM tailrace.tasks t
        WHERE root_id = id AND (resumed OR running OR waiting IS NOT NULL)
        """,
        row ->
            new Root(
                row.getUUID("id"),
                new TableName(row.getString("schema_name"), row.getString("name")),
                row.getBoolean("running"),
                row.getBoolean("needs_plan"),
                row.getString("trigger") instanceof String condition
                    ? new Trigger(
                        condition, row.getString("search_path"), row.getLong("timeout_ms"))
                    : null,
                Duration.ofMillis(row.getLong("due_in"))));
  }

  /// The runs that wait for a worker, longest first.
  List<Queued> queue() {
    return sql.list(
        """
        SELECT id, ceil(extract(epoch FROM not_before - now()) * 1000)::bigint FROM tailrace.task_runs
        WHERE completed_time IS NULL AND state = 'SCHEDULED' ORDER BY not_before LIMIT 100
        """,
        row -> new Queued(row.getUUID(0), Duration.ofMillis(row.getLong(1))));
  }

  long suspendedByErrors() {
    return sql.row(
            "SELECT count(*) FROM tailrace.tasks WHERE NOT resumed AND suspended_because = 'SUSPENDED_DUE_TO_ERRORS'")
        .getLong(0);
  }
}
