package dev.tailrace.statement;

import dev.tailrace.change.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/// A task's SQL where it does not come as part of `CREATE TASK`.
public final class TaskText {
  private TaskText() {}

  /// Splits a body: one statement, several, or `BEGIN … END`.
  public static List<String> statements(String body) {
    return read(
        body,
        in -> {
          var statements = new ArrayList<String>();
          var parser = new Parser(in);
          while (parser.hasNext() || statements.isEmpty()) {
            statements.addAll(new TaskGrammar(in).body());
          }
          return statements;
        });
  }

  public static String condition(String text) {
    return read(
        text,
        in -> {
          String condition = NativeText.expression(in, ";");
          if (new Parser(in).hasNext()) {
            throw in.expected("the end of the condition");
          }
          return condition;
        });
  }

  private static <T> T read(String text, Function<Cursor, T> grammar) {
    try {
      return grammar.apply(new Cursor(text));
    } catch (SyntaxError e) {
      throw Failure.invalid(
          ScriptError.at(text, e.offset, SyntaxError.STATE, e.getMessage()).toString());
    }
  }
}
