package dev.tailrace.task;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import dev.tailrace.settings.Settings;
import dev.tailrace.stream.SqlSession;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The session that creates a task, and the task's full name as that session means it.
record Creator(TableName task, String role, String searchPath) {

  private static final int MAX_NAME = 255;

  static Creator of(SqlSession session, Settings name) {
    List<@Nullable String> row =
        Reference.lookUp(
            session,
            "name",
            """
            SELECT (SELECT nspname FROM pg_catalog.pg_namespace
                    WHERE nspname = coalesce(n.schema_name, current_schema)),
                   n.name, current_user,
                   concat_ws(', ', nullif(current_setting('search_path'), ''),
                             CASE WHEN 'tailrace_sql' <> ALL (current_schemas(false)) THEN 'tailrace_sql' END)
            FROM tailrace.task_name(%s) n
            """
                .formatted(Sql.literal(name.text())));
    if (!(row.getFirst() instanceof String schema)) {
      throw name.invalid(
          "The schema of the task " + name.text() + " does not exist. Create it first.");
    }
    String task = requireNonNull(row.get(1));
    if (task.length() > MAX_NAME) {
      throw name.invalid("A task's name has at most " + MAX_NAME + " characters.");
    }
    return new Creator(
        new TableName(schema, task), requireNonNull(row.get(2)), requireNonNull(row.get(3)));
  }
}
