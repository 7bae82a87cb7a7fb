package dev.tailrace.statement;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.change.Failure;
import dev.tailrace.service.Instance;
import dev.tailrace.settings.Settings;
import dev.tailrace.stream.SqlSession;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Hands the statements that change something to the operations that do it.
record Commands(Instance instance, SqlSession session, Results results) {
  void run(Statement.Command command) {
    requireNoTransaction();
    results.tag(
        switch (command) {
          case Statement.CreateStream(Settings request, Map<String, String> moments) -> {
            Settings settled = request;
            for (var moment : moments.entrySet()) {
              settled =
                  settled.with(
                      moment.getKey(),
                      JsonNodeFactory.instance.textNode(timestamp(moment.getValue())));
            }
            instance.streams().create(session, settled);
            yield "CREATE STREAM";
          }
          case Statement.CreateTask(Settings request) -> {
            instance.tasks().create(session, request);
            yield "CREATE TASK";
          }
          case Statement.Drop(Statement.Subject subject, String name, boolean ifExists) -> {
            switch (subject) {
              case STREAM -> instance.streams().drop(session, name, ifExists);
              case TASK -> instance.tasks().drop(session, name, ifExists);
            }
            yield "DROP " + subject;
          }
          case Statement.AlterTask(String name, boolean resumed, boolean ifExists) -> {
            instance.tasks().setResumed(session, name, resumed, ifExists);
            yield "ALTER TASK";
          }
          case Statement.ExecuteTask(String name, boolean retryLast, boolean await) -> {
            results.notice(instance.tasks().execute(session, name, retryLast, await));
            yield "EXECUTE TASK";
          }
          case Statement.CreateMasterKey() -> {
            if (System.getenv().getOrDefault("TAILRACE_MASTER_KEY", "").isEmpty()) {
              throw Failure.invalid(
                  "The master key is the service's TAILRACE_MASTER_KEY, which is not set.\nSet it to a long random text, and restart.");
            }
            results.notice(
                "Credentials are encrypted under TAILRACE_MASTER_KEY. This statement's password is not used.");
            yield "CREATE MASTER KEY";
          }
          case Statement.PutCredential credential -> {
            procedures().putCredential(credential);
            yield credential.alter() ? "ALTER CREDENTIAL" : "CREATE CREDENTIAL";
          }
          case Statement.DropCredential(String name) -> {
            procedures().dropCredential(name);
            yield "DROP CREDENTIAL";
          }
        });
  }

  void call(Statement.Call call) {
    requireNoTransaction();
    procedures().run(call.procedure(), call.arguments());
    results.tag("EXEC");
  }

  private void requireNoTransaction() {
    if (session.inTransaction()) {
      throw new SqlStateFailure(
          "25001",
          "This statement cannot be rolled back, so it does not run inside a transaction.\nPut it before BEGIN or after COMMIT.");
    }
  }

  private Procedures procedures() {
    return new Procedures(instance);
  }

  /// In ISO 8601, whatever the session's `DateStyle` is.
  private String timestamp(String expression) {
    List<List<@Nullable String>> rows =
        session.rows("SELECT to_json((" + expression + ")::timestamptz) #>> '{}'");
    if (rows.size() == 1 && rows.getFirst().getFirst() instanceof String timestamp) {
      return timestamp;
    }
    throw Failure.invalid("AT and BEFORE need one value that is not null.");
  }
}
