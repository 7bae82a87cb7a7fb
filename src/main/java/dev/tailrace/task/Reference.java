package dev.tailrace.task;

import dev.tailrace.change.Rejection;
import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.settings.InvalidSetting;
import dev.tailrace.stream.SqlSession;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// A task's name in a request, and the task that it meant to the session, if any.
record Reference(String field, String spelling, @Nullable UUID id) {

  private static final Set<String> MALFORMED = Set.of("22023", "42602");

  static Reference of(SqlSession session, String field, String spelling) {
    return resolve(session, field, spelling, "current_schemas(false)");
  }

  /// A graph is in one schema, so a name without one is looked for in that of the given task first.
  static Reference beside(TableName task, SqlSession session, String field, String spelling) {
    return resolve(
        session, field, spelling, Sql.literal(task.schema()) + "::name || current_schemas(false)");
  }

  Task in(Graphs graphs) {
    return graphs.find(id).orElseThrow(this::missing);
  }

  Rejection missing() {
    return Rejection.missing(field, "No task is named " + spelling + ".");
  }

  /// Runs a query that parses a name, and puts a malformed one down to its field.
  static List<@Nullable String> lookUp(SqlSession session, String field, String query) {
    try {
      return session.rows(query).getFirst();
    } catch (SqlError e) {
      if (!MALFORMED.contains(e.error().state())) {
        throw e;
      }
      throw new InvalidSetting(
          List.of(field), "Expected a task's NAME or SCHEMA.NAME: " + e.error().message() + ".");
    }
  }

  private static Reference resolve(
      SqlSession session, String field, String spelling, String schemas) {
    String id =
        lookUp(
                session,
                field,
                "SELECT tailrace.task_id(%s, %s)".formatted(Sql.literal(spelling), schemas))
            .getFirst();
    return new Reference(field, spelling, id == null ? null : UUID.fromString(id));
  }
}
