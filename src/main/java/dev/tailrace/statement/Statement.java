package dev.tailrace.statement;

import dev.tailrace.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/// One statement of a script.
sealed interface Statement {
  /// A statement, and the offset of its first token.
  record Placed(int offset, Statement statement) {}

  enum Subject {
    STREAM,
    TASK
  }

  /// It changes Tailrace's state at once, so no transaction could roll it back.
  sealed interface Command extends Statement {}

  /// For PostgreSQL. Every character is where it was in the script.
  record Native(String text) implements Statement {}

  record Show(Subject subject, String pattern) implements Statement {}

  record Describe(Subject subject, String name) implements Statement {}

  /// @param parts where one is empty, it stands for `ERROR_MESSAGE()`
  record Print(List<Optional<String>> parts) implements Statement {}

  record Try(List<Placed> body, List<Placed> handler) implements Statement {}

  record Use(String database) implements Statement {}

  /// Needed by SQL Server, and not here.
  record Ignored(String tag) implements Statement {}

  /// @param arguments by the parameters' real names
  record Call(Procedure procedure, Settings arguments) implements Statement {}

  /// @param request the keys of [StreamOperations#create]
  /// @param moments the same for those keys whose value is still an SQL expression
  record CreateStream(Settings request, Map<String, String> moments) implements Command {}

  /// @param request the keys of [TaskOperations#create]
  record CreateTask(Settings request) implements Command {}

  record Drop(Subject subject, String name, boolean ifExists) implements Command {}

  record AlterTask(String name, boolean resumed, boolean ifExists) implements Command {}

  record ExecuteTask(String name, boolean retryLast, boolean await) implements Command {}

  record CreateMasterKey() implements Command {}

  record PutCredential(String name, Settings value, boolean alter) implements Command {}

  record DropCredential(String name) implements Command {}
}
