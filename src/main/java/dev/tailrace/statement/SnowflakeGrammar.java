package dev.tailrace.statement;

import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The statements of streams and tasks.
record SnowflakeGrammar(Cursor in) {
  /// Reads nothing unless one of them starts here.
  Optional<Statement> statement() {
    Optional<Statement> statement =
        Stream.of(Statement.Subject.values())
            .flatMap(subject -> Stream.ofNullable(about(subject)))
            .findFirst();
    if (statement.isPresent() && !NativeText.atEnd(in)) {
      throw in.expected("\";\"");
    }
    return statement;
  }

  private @Nullable Statement about(Statement.Subject subject) {
    String word = subject.name();
    if (in.at("CREATE", word) || in.at("CREATE", "OR", "REPLACE", word)) {
      in.take();
      Options options = Options.ofCreate(in, subject);
      return switch (subject) {
        case STREAM -> new StreamGrammar(in, options).create();
        case TASK -> new TaskGrammar(in).create(options);
      };
    }
    if (in.accept("DROP", word)) {
      boolean ifExists = in.accept("IF", "EXISTS");
      return new Statement.Drop(subject, in.name("a name"), ifExists);
    }
    if (in.accept("SHOW", word + "S")) {
      return new Statement.Show(subject, in.accept("LIKE") ? in.string() : "%");
    }
    if (in.accept("DESCRIBE", word) || in.accept("DESC", word)) {
      return new Statement.Describe(subject, in.name("a name"));
    }
    if (subject == Statement.Subject.STREAM) {
      if (in.at("ALTER", word)) {
        throw in.refused(
            "A stream cannot be altered. Use CREATE OR REPLACE STREAM with AT (STREAM => 'its name'), which keeps its offset.");
      }
      return null;
    }
    if (in.accept("ALTER", word)) {
      return alterTask();
    }
    // With parentheses or nothing after it, "task" is a prepared statement.
    if (in.at("EXECUTE", word) && !in.at("EXECUTE", word, "(") && !in.at("EXECUTE", word, ";")) {
      in.expect("EXECUTE", word);
      return new Statement.ExecuteTask(
          in.name("a name"), in.accept("RETRY", "LAST"), in.accept("AWAIT"));
    }
    if (in.accept("DESCRIBE") || in.accept("DESC")) {
      throw in.expected("STREAM or TASK");
    }
    return null;
  }

  private Statement alterTask() {
    boolean ifExists = in.accept("IF", "EXISTS");
    String name = in.name("a name");
    if (!in.at("RESUME") && !in.at("SUSPEND")) {
      throw in.refused("Expected RESUME or SUSPEND. To change a task, use CREATE OR REPLACE TASK.");
    }
    return new Statement.AlterTask(name, in.take().is("RESUME"), ifExists);
  }
}
