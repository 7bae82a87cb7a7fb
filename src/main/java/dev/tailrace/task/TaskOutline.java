package dev.tailrace.task;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// A task's place in its graph, and how it last ran. States are in lower case.
///
/// @param start its schedule, or else what else makes it run
public record TaskOutline(
    UUID id,
    TableName name,
    UUID root,
    List<UUID> after,
    boolean finalizer,
    boolean resumed,
    String start,
    @Nullable String condition,
    String body,
    @Nullable String lastState) {
  /// @param seconds how long it ran, or has run so far
  public record Past(
      UUID task,
      TableName name,
      Instant scheduled,
      String state,
      int attempt,
      double seconds,
      @Nullable String message) {}

  static List<TaskOutline> all(Sql sql) {
    return sql.list(
        """
        SELECT id, schema_name, name, root_id, predecessors, finalizes IS NOT NULL, resumed,
          coalesce(schedule, CASE WHEN finalizes IS NOT NULL THEN 'At the end of its graph' WHEN root_id <> id THEN 'After other tasks'
            WHEN condition IS NOT NULL THEN 'When its condition holds' ELSE 'By hand' END),
          condition, array_to_string(statements, E';\\n'),
          (SELECT lower(replace(state, '_', ' ')) FROM tailrace.task_runs WHERE task_id = t.id ORDER BY number DESC LIMIT 1)
        FROM tailrace.tasks t ORDER BY root_id <> id, schema_name, name
        """,
        row ->
            new TaskOutline(
                row.getUUID(0),
                new TableName(row.getString(1), row.getString(2)),
                row.getUUID(3),
                List.of(row.getArrayOfUUIDs(4)),
                row.getBoolean(5),
                row.getBoolean(6),
                row.getString(7),
                row.getString(8),
                row.getString(9),
                row.getString(10)));
  }

  static List<Past> latestRuns(Sql sql, @Nullable UUID task, int limit) {
    return sql.list(
        """
        SELECT t.id, t.schema_name, t.name, scheduled_time, lower(replace(state, '_', ' ')), attempt,
          coalesce(extract(epoch FROM coalesce(completed_time, now()) - query_start_time), 0)::float8, coalesce(error_message, return_value)
        FROM tailrace.tasks t, LATERAL (SELECT * FROM tailrace.task_runs WHERE task_id = t.id ORDER BY number DESC LIMIT $2) r
        WHERE t.id = coalesce($1, t.id) ORDER BY scheduled_time DESC LIMIT $2
        """,
        row ->
            new Past(
                row.getUUID(0),
                new TableName(row.getString(1), row.getString(2)),
                row.getOffsetDateTime(3).toInstant(),
                row.getString(4),
                row.getInteger(5),
                row.getDouble(6),
                row.getString(7)),
        task,
        limit);
  }
}
