package dev.tailrace.statement;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/// `CREATE TASK`, from after its name. Which options exist is for [TaskOperations] to say.
record TaskGrammar(Cursor in) {
  private static final Set<String> TRANSACTION_CONTROL =
      Set.of("BEGIN", "START", "COMMIT", "END", "ROLLBACK", "ABORT", "SAVEPOINT", "RELEASE");

  Statement create(Options options) {
    while (!in.at("AS")) {
      Token option = in.peek();
      if (in.accept("WHEN")) {
        options.put("when", option, NativeText.expression(in, "AS"));
      } else if (in.accept("AFTER")) {
        var parents = new ArrayList<String>();
        do {
          parents.add(in.name("a task's name"));
        } while (in.accept(","));
        options.put("after", option, parents);
      } else if (option.kind() == Token.Kind.WORD && in.peekSecond().is("=")) {
        in.expect(option.value(), "=");
        options.put(Options.keyOf(option), option, value());
        in.accept(",");
      } else {
        throw in.expected("an option such as SCHEDULE = '1 minute', AFTER, WHEN or AS");
      }
    }
    Token as = in.take();
    // Cut at its first semicolon, or kept as one string, such a body could only fail at each run.
    if (in.at("DECLARE")
        || in.at("EXECUTE", "IMMEDIATE")
        || in.peek().kind() == Token.Kind.STRING) {
      throw in.refused(
          "Expected a statement or BEGIN. For variables and conditions, write DO $$ … $$ in PL/pgSQL.");
    }
    options.put("statements", as, body());
    return new Statement.CreateTask(options.settings());
  }

  /// One statement, or several between `BEGIN` and `END`.
  List<String> body() {
    if (!in.at("BEGIN")
        || Stream.of(";", "TRANSACTION", "WORK", "ISOLATION", "TRY")
            .anyMatch(in.peekSecond()::is)) {
      requireNative();
      return List.of(NativeText.statement(in));
    }
    in.take();
    var statements = new ArrayList<String>();
    while (statements.isEmpty() || !in.accept("END")) {
      if (in.accept(";")) {
        continue;
      }
      if (in.peek().isTerminator() || in.at("END")) {
        throw in.expected(statements.isEmpty() ? "a statement" : "END");
      }
      requireNative();
      statements.add(NativeText.statementInBlock(in));
    }
    return statements;
  }

  private String value() {
    if (in.peek().kind() == Token.Kind.STRING) {
      return in.string();
    }
    if (in.at("AS")) {
      throw in.expected("a value");
    }
    return in.peek().kind() == Token.Kind.NUMBER || in.at("-") ? in.number() : in.name("a value");
  }

  private void requireNative() {
    Token first = in.peek();
    if (first.isTerminator()) {
      throw in.expected("a statement");
    }
    // CREATE TASK is refused unread, so that no nesting of it can exhaust the stack.
    if (in.at("CREATE", "TASK")
        || in.at("CREATE", "OR", "REPLACE", "TASK")
        || in.at("BEGIN", "TRY")
        || new Parser(in).own().isPresent()) {
      throw new SyntaxError(
          "A task runs PostgreSQL's statements, and this is one of Tailrace's own. Take it out.",
          first);
    }
    if (TRANSACTION_CONTROL.stream().anyMatch(first::is) || in.at("PREPARE", "TRANSACTION")) {
      throw in.refused(
          "A task's run is one transaction already. Take this out, and put several statements between BEGIN and END.");
    }
  }
}
