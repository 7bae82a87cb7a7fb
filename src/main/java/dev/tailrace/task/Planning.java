package dev.tailrace.task;

import dev.tailrace.postgres.Sql;
import io.vertx.mutiny.sqlclient.Row;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// Reads a graph, asks the [Planner] and stores its plan, in a transaction that holds the root's
/// row.
record Planning(Sql sql, UUID root) {

  private static final int KEPT_RUNS = 10_000;

  /// Takes the graph's next step, unless someone else holds its root.
  Optional<Plan> advance(boolean triggered) {
    return step(planner -> planner.next(triggered, UUID.randomUUID()));
  }

  Optional<Plan> step(Function<Planner, Plan> decision) {
    return sql.find(
            """
            SELECT next_time, failures, group_id, running, waiting, clock_timestamp() AS now
            FROM tailrace.tasks WHERE id = $1 AND root_id = id FOR UPDATE SKIP LOCKED
            """,
            row -> row,
            root)
        .map(row -> {
          var progress =
              new Progress(
                  time(row, "next_time"),
                  row.getInteger("failures"),
                  row.getUUID("group_id"),
                  row.getBoolean("running"),
                  row.getUUID("waiting"));
          var graph = new GraphRun(new TaskTable(sql).graph(root), runs(progress.group()));
          Plan plan =
              decision.apply(
                  new Planner(graph, progress, row.getOffsetDateTime("now").toInstant()));
          store(
              plan,
              Objects.equals(progress.group(), plan.progress().group()) ? graph.runs() : List.of());
          return plan;
        });
  }

  private List<Run> runs(@Nullable UUID group) {
    return sql.list(
        "SELECT task_id, attempt, origin, state, scheduled_time, completed_time, consumed FROM tailrace.task_runs WHERE group_id = $1",
        row ->
            new Run(
                row.getUUID("task_id"),
                row.getInteger("attempt"),
                Run.Origin.valueOf(row.getString("origin")),
                Run.State.valueOf(row.getString("state")),
                row.getOffsetDateTime("scheduled_time").toInstant(),
                time(row, "completed_time"),
                row.getBoolean("consumed")),
        group);
  }

  private void store(Plan plan, List<Run> seen) {
    Progress progress = plan.progress();
    sql.execute(
        """
        UPDATE tailrace.tasks
        SET next_time = $2, failures = $3, group_id = $4, running = $5, waiting = $6, ended_runs = $7
        WHERE id = $1 RETURNING pg_notify('tailrace_tasks', '')
        """,
        root,
        utc(progress.nextTime()),
        progress.failures(),
        progress.group(),
        progress.running(),
        progress.waiting(),
        seen.stream().filter(Run::hasEnded).count());
    plan.starts().forEach(this::add);
    if (plan.suspends()) {
      suspend(progress);
    }
    if (seen.size() == 1
        && seen.getFirst().origin() == Run.Origin.TRIGGER
        && seen.getFirst().state() == Run.State.SKIPPED) {
      // Someone else consumed the stream between the probe and the run.
      sql.execute("DELETE FROM tailrace.task_runs WHERE group_id = $1", progress.group());
    }
  }

  private void add(Run run) {
    sql.execute(
        """
        WITH added AS (
          INSERT INTO tailrace.task_runs
            (task_id, number, schema_name, name, query_text, condition_text, root_id, graph_version,
             group_id, attempt, origin, scheduled_time, next_scheduled_time)
          SELECT t.id, (SELECT coalesce(max(number), 0) + 1 FROM tailrace.task_runs WHERE task_id = $1),
                 t.schema_name, t.name, left(array_to_string(t.statements, E';\\n'), 10000),
                 left(t.condition, 10000), root.id, root.graph_version, root.group_id, $2, $3, $4,
                 CASE WHEN t.schedule IS NOT NULL THEN t.next_time END
          FROM tailrace.tasks t JOIN tailrace.tasks root ON root.id = t.root_id WHERE t.id = $1
          RETURNING number)
        DELETE FROM tailrace.task_runs WHERE task_id = $1 AND number <= (SELECT number - $5 FROM added)
        """,
        run.task(),
        run.attempt(),
        run.origin().name(),
        utc(run.scheduled()),
        KEPT_RUNS);
  }

  private void suspend(Progress progress) {
    sql.execute(
        """
        WITH suspended AS (
          UPDATE tailrace.tasks
          SET resumed = false, suspended_on = now(), suspended_because = 'SUSPENDED_DUE_TO_ERRORS'
          WHERE id = $1)
        UPDATE tailrace.task_runs SET state = 'FAILED_AND_AUTO_SUSPENDED'
        WHERE id = (SELECT id FROM tailrace.task_runs WHERE group_id = $2 AND state = 'FAILED'
                    ORDER BY completed_time DESC LIMIT 1)
        """,
        root,
        progress.group());
  }

  private static @Nullable Instant time(Row row, String column) {
    return row.getOffsetDateTime(column) instanceof OffsetDateTime time ? time.toInstant() : null;
  }

  private static @Nullable OffsetDateTime utc(@Nullable Instant time) {
    return time == null ? null : time.atOffset(ZoneOffset.UTC);
  }
}
