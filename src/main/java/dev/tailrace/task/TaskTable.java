package dev.tailrace.task;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import io.vertx.mutiny.sqlclient.Row;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// The definitions in `tailrace.tasks`, inside one transaction.
record TaskTable(Sql sql) {

  private static final String SELECT =
      """
      SELECT id, schema_name, name, root_id, predecessors, finalizes, resumed, schedule,
             suspend_after, retry_attempts, trigger_seconds
      FROM tailrace.tasks
      """;

  /// Keeps other changes and all planning out until the transaction ends.
  Graphs lock() {
    sql.script("SET LOCAL lock_timeout = '5s'; LOCK tailrace.tasks IN EXCLUSIVE MODE");
    return new Graphs(sql.list(SELECT, TaskTable::task));
  }

  List<Task> graph(UUID root) {
    return sql.list(SELECT + "WHERE root_id = $1 ORDER BY name", TaskTable::task, root);
  }

  /// A task that is replaced keeps its id, and so its children and its history.
  void save(
      UUID id, Creator creator, Definition definition, List<Task> after, @Nullable UUID finalizes) {
    sql.execute(
        """
        INSERT INTO tailrace.tasks
          (id, root_id, schema_name, name, owner, search_path, statements, condition, schedule,
           timeout_ms, suspend_after, retry_attempts, trigger_seconds, comment, warehouse,
           predecessors, finalizes)
        VALUES ($1, $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)
        ON CONFLICT (id) DO UPDATE SET
          owner = $4, search_path = $5, statements = $6, condition = $7, schedule = $8,
          timeout_ms = $9, suspend_after = $10, retry_attempts = $11, trigger_seconds = $12,
          comment = $13, warehouse = $14, predecessors = $15, finalizes = $16, created_on = now(),
          resumed = false, suspended_on = NULL, suspended_because = NULL, next_time = NULL,
          failures = 0
        """,
        id,
        creator.task().schema(),
        creator.task().table(),
        creator.role(),
        creator.searchPath(),
        definition.statements().toArray(String[]::new),
        definition.condition(),
        definition.schedule(),
        definition.timeoutMillis(),
        definition.suspendAfter(),
        definition.retryAttempts(),
        definition.triggerSeconds(),
        definition.comment(),
        definition.warehouse(),
        after.stream().map(Task::id).toArray(UUID[]::new),
        finalizes);
    // Both the graph that it was in and the one that it is in have changed.
    raiseVersion(id);
    findRoots();
    raiseVersion(id);
  }

  void drop(UUID id) {
    raiseVersion(id);
    sql.execute("DELETE FROM tailrace.tasks WHERE id = $1", id);
    sql.execute(
        """
        UPDATE tailrace.tasks
        SET predecessors = array_remove(predecessors, $1), finalizes = nullif(finalizes, $1)
        WHERE $1 = ANY (predecessors) OR finalizes = $1
        """,
        id);
    findRoots();
  }

  void resume(UUID id) {
    sql.execute("SELECT tailrace.resume_tasks(ARRAY[$1::uuid])", id);
  }

  /// A graph run that has begun goes on.
  void suspend(UUID id) {
    sql.execute(
        """
        WITH suspended AS (
          UPDATE tailrace.tasks
          SET resumed = false, next_time = NULL, suspended_on = now(), suspended_because = 'USER_SUSPENDED'
          WHERE id = $1)
        UPDATE tailrace.task_runs
        SET state = 'CANCELLED', completed_time = now(), error_message = 'The task was suspended.'
        WHERE task_id = $1 AND root_id = $1 AND completed_time IS NULL AND state = 'SCHEDULED'
          AND origin IN ('SCHEDULE', 'TRIGGER')
        """,
        id);
  }

  /// Returns the graph run that will answer the request, which it shares with one that waits.
  UUID request(UUID root) {
    return sql.row(
            "UPDATE tailrace.tasks SET waiting = coalesce(waiting, gen_random_uuid()) WHERE id = $1 RETURNING waiting",
            root)
        .getUUID(0);
  }

  /// The root's last graph run, if it ran the graph as it is now.
  Optional<UUID> lastRunOfThisVersion(UUID root) {
    return sql.find(
        """
        SELECT t.group_id FROM tailrace.tasks t JOIN tailrace.task_runs r USING (group_id)
        WHERE t.id = $1 GROUP BY t.id HAVING min(r.graph_version) = t.graph_version
        """,
        row -> row.getUUID(0),
        root);
  }

  private void raiseVersion(UUID member) {
    sql.execute(
        "UPDATE tailrace.tasks SET graph_version = graph_version + 1 WHERE id = (SELECT root_id FROM tailrace.tasks WHERE id = $1)",
        member);
  }

  /// A child that becomes a root is suspended, or its `WHEN` would turn into a trigger. The runs of
  /// a task that has left its graph are cancelled.
  private void findRoots() {
    sql.script(
        """
        WITH RECURSIVE tree AS (
          SELECT id, id AS root FROM tailrace.tasks WHERE coalesce(finalizes, predecessors[1]) IS NULL
          UNION ALL
          SELECT t.id, tree.root
          FROM tailrace.tasks t JOIN tree ON tree.id = coalesce(t.finalizes, t.predecessors[1]))
        UPDATE tailrace.tasks t
        SET root_id = tree.root, resumed = resumed AND tree.root <> t.id,
            group_id = NULL, running = false, waiting = NULL
        FROM tree WHERE tree.id = t.id AND t.root_id <> tree.root;
        UPDATE tailrace.task_runs r
        SET state = 'CANCELLED', completed_time = now(),
            error_message = 'The task was dropped, or moved to another graph.'
        WHERE completed_time IS NULL
          AND NOT EXISTS (SELECT FROM tailrace.tasks t WHERE t.id = r.task_id AND t.root_id = r.root_id)
        """);
  }

  private static Task task(Row row) {
    var policy =
        new Task.Policy(
            row.getString("schedule") instanceof String text ? Schedule.parse(text) : null,
            row.getInteger("suspend_after"),
            row.getInteger("retry_attempts"),
            Duration.ofSeconds(row.getInteger("trigger_seconds")));
    return new Task(
        row.getUUID("id"),
        new TableName(row.getString("schema_name"), row.getString("name")),
        row.getUUID("root_id"),
        List.of(row.getArrayOfUUIDs("predecessors")),
        row.getUUID("finalizes"),
        row.getBoolean("resumed"),
        policy);
  }
}
