package dev.tailrace.task;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Alarm;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.Signal;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Replies;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.JsonText;
import dev.tailrace.stream.SqlSession;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/// What the fronts can do with tasks. Names are as SQL spells them, and the session resolves them.
public final class TaskOperations {

  private static final Duration POLL = Duration.ofMillis(50);

  private final Database home;
  private final Alarm scheduler;
  private final Signal closing;

  TaskOperations(Database home, Alarm scheduler, Signal closing) {
    this.home = home;
    this.scheduler = scheduler;
    this.closing = closing;
  }

  /// The task is suspended, also if it replaces one that was not.
  public JsonNode create(SqlSession session, Settings request) {
    var definition = Definition.of(request);
    boolean replace = request.get("replace").flag(false);
    boolean ifNotExists = request.get("if-not-exists").flag(false);
    if (replace && ifNotExists) {
      throw request
          .get("if-not-exists")
          .invalid("OR REPLACE and IF NOT EXISTS rule each other out.");
    }
    var creator = Creator.of(session, request.get("name"));
    checkCondition(session, request.get("when"));
    List<Reference> after =
        definition.after().stream()
            .map(name -> Reference.beside(creator.task(), session, "after", name.text()))
            .toList();
    Optional<Reference> finalizes =
        Optional.of(definition.finalizes())
            .filter(name -> !name.isAbsent())
            .map(name -> Reference.beside(creator.task(), session, "finalize", name.text()));
    UUID created =
        change((table, graphs) -> {
          Optional<Task> old = graphs.named(creator.task());
          if (old.isPresent() && ifNotExists) {
            return old.get().id();
          }
          if (old.isPresent() && !replace) {
            throw Rejection.conflict(
                "name",
                "The task "
                    + creator.task()
                    + " exists. Write CREATE OR REPLACE TASK to replace it.");
          }
          old.ifPresent(graphs::requireChangeable);
          UUID id = old.map(Task::id).orElseGet(UUID::randomUUID);
          List<Task> parents = after.stream().map(parent -> parent.in(graphs)).distinct().toList();
          if (!parents.isEmpty()) {
            graphs.checkAfter(id, creator.task(), parents);
          }
          Optional<Task> root = finalizes.map(name -> name.in(graphs));
          root.ifPresent(task -> graphs.checkFinalize(id, creator.task(), task));
          table.save(id, creator, definition, parents, root.map(Task::id).orElse(null));
          return id;
        });
    return describe(new Reference("name", request.get("name").text(), created));
  }

  public void drop(SqlSession session, String name, boolean ifExists) {
    alter(
        session,
        name,
        ifExists,
        (table, graphs, task) -> {
          graphs.requireChangeable(task);
          table.drop(task.id());
        });
  }

  public void setResumed(SqlSession session, String name, boolean resumed, boolean ifExists) {
    alter(
        session,
        name,
        ifExists,
        (table, graphs, task) -> {
          if (task.resumed() == resumed) {
            return;
          }
          graphs.requireChangeable(task);
          if (resumed) {
            graphs.requireOneRoot(task);
            table.resume(task.id());
            var _ = new Planning(table.sql(), task.id()).advance(false);
          } else {
            table.suspend(task.id());
          }
        });
  }

  /// Returns the message to show. With `await`, a run that fails is a [Failure].
  public String execute(SqlSession session, String name, boolean retryLast, boolean await) {
    var reference = Reference.of(session, "name", name);
    UUID group =
        change((table, graphs) -> {
          Task task = reference.in(graphs);
          if (!task.isRoot()) {
            throw Rejection.conflict(
                "name",
                "The task %s is not a root. Execute %s."
                    .formatted(task.name(), graphs.rootOf(task).name()));
          }
          graphs.requireOneRoot(task);
          var planning = new Planning(table.sql(), task.id());
          // The last run may have ended a moment ago.
          var _ = planning.advance(false);
          return retryLast ? retry(table, planning, task) : start(table, planning);
        });
    return await ? outcome(name, group) : "Task " + name + " is scheduled to run immediately.";
  }

  public List<JsonNode> list(SqlSession session) {
    return rows("ORDER BY schema_name, name");
  }

  public List<TaskOutline> outlines() {
    return TaskOutline.all(home.sql());
  }

  /// @param task null for all
  public List<TaskOutline.Past> latestRuns(@Nullable UUID task, int limit) {
    return TaskOutline.latestRuns(home.sql(), task, limit);
  }

  public JsonNode get(SqlSession session, String name) {
    return describe(Reference.of(session, "name", name));
  }

  public List<JsonNode> history(SqlSession session, String name, int limit) {
    JsonNode task = get(session, name);
    return home.sql()
        .list(
            "SELECT to_json(h)::text FROM tailrace.task_history_rows h WHERE schema_name = $1 AND name = $2 ORDER BY scheduled_time DESC LIMIT $3",
            row -> JsonText.parse(row.getString(0)),
            task.path("schema_name").asText(),
            task.path("name").asText(),
            limit);
  }

  private static UUID start(TaskTable table, Planning planning) {
    UUID group = table.request(planning.root());
    var _ = planning.advance(false);
    return group;
  }

  private static UUID retry(TaskTable table, Planning planning, Task task) {
    return table
        .lastRunOfThisVersion(task.id())
        .filter(_ -> !planning.step(Planner::retryLast).orElseThrow().starts().isEmpty())
        .orElseThrow(() ->
            Rejection.conflict(
                "name",
                "The task "
                    + task.name()
                    + " has no run to retry. Its last run must have failed or been cancelled, and its graph be unchanged since."));
  }

  private String outcome(String name, UUID group) {
    var runs = new RunTable(home.sql());
    while (runs.isPending(group)) {
      if (closing.await(POLL)) {
        throw Failure.passing(
            "The service is stopping. The task " + name + " will run on; see its history.");
      }
    }
    RunTable.Outcome outcome =
        runs.outcome(group)
            .orElseThrow(() -> Failure.invalid("The task " + name + " was dropped before it ran."));
    if (outcome.state() != Run.State.SUCCEEDED && outcome.state() != Run.State.SKIPPED) {
      throw Failure.invalid(
          "The task %s ended as %s: %s"
              .formatted(outcome.task(), outcome.state(), outcome.message()));
    }
    return "Task " + name + " ended as " + outcome.state() + ".";
  }

  private interface Alteration {
    void apply(TaskTable table, Graphs graphs, Task task);
  }

  private void alter(SqlSession session, String name, boolean ifExists, Alteration alteration) {
    var reference = Reference.of(session, "name", name);
    var _ =
        change((table, graphs) -> {
          if (!ifExists || graphs.find(reference.id()).isPresent()) {
            alteration.apply(table, graphs, reference.in(graphs));
          }
          return true;
        });
  }

  private <T> T change(BiFunction<TaskTable, Graphs, T> work) {
    var result = new ArrayList<T>();
    home.inTransaction(sql -> {
      var table = new TaskTable(sql);
      result.add(work.apply(table, table.lock()));
    });
    scheduler.ring();
    return result.getFirst();
  }

  /// The body may name tables that are yet to be made, so only the condition is checked.
  private static void checkCondition(SqlSession session, Settings when) {
    if (when.isAbsent()) {
      return;
    }
    try {
      session.execute("PREPARE tailrace_when AS " + Definition.query(when.text()), Replies.NONE);
      var _ = session.rows("DEALLOCATE tailrace_when");
    } catch (SqlError e) {
      throw when.invalid("PostgreSQL refuses this condition: " + e.error().message() + ".");
    }
  }

  private JsonNode describe(Reference task) {
    return rows("WHERE id = $1", task.id()).stream().findAny().orElseThrow(task::missing);
  }

  private List<JsonNode> rows(String clause, @Nullable Object... values) {
    return home.sql()
        .list(
            "SELECT to_json(t)::text FROM tailrace.task_list t " + clause,
            row -> JsonText.parse(row.getString(0)),
            values);
  }
}
