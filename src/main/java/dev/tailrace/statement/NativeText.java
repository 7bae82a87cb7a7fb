package dev.tailrace.statement;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;
import java.util.function.BooleanSupplier;

/// Finds where a stretch of PostgreSQL's own SQL ends, without parsing it.
///
/// Its one rewrite, of `FROM TABLE(f())`, overwrites with blanks, so that the position of an error
/// needs no mapping.
final class NativeText {
  private static final Set<String> BEFORE_FROM_ITEM =
      Set.of("FROM", "JOIN", "LATERAL", "USING", ",", "(");

  private final Cursor in;
  private final int start;
  private final StringBuilder text = new StringBuilder();

  /// For each open parenthesis, whether it is that of `TABLE(`.
  private final Deque<Boolean> parentheses = new ArrayDeque<>();

  /// Open `CASE` and `BEGIN ATOMIC`, each of which has an `END` to come.
  private int blocks;

  private boolean atomic;
  private String previous = "";

  private NativeText(Cursor in) {
    this.in = in;
    this.start = in.peek().start();
  }

  static String statement(Cursor in) {
    return new NativeText(in).read(() -> false);
  }

  /// A statement between a task's `BEGIN` and `END`.
  static String statementInBlock(Cursor in) {
    var text = new NativeText(in);
    return text.read(() -> text.blocks == 0 && text.atKeyword("END"));
  }

  /// Reads up to a keyword or a symbol outside parentheses, or up to the statement's end.
  static String expression(Cursor in, String until) {
    var text = new NativeText(in);
    if (in.peek().isTerminator() || in.at(until)) {
      throw in.expected("an expression");
    }
    do {
      if (in.at(")") && text.parentheses.isEmpty()) {
        throw in.expected("\"(\" before this");
      }
      text.take();
    } while (!in.peek().isTerminator() && !(text.parentheses.isEmpty() && in.at(until)));
    if (!text.parentheses.isEmpty()) {
      throw in.expected("\")\"");
    }
    return text.text.toString();
  }

  static boolean atEndOfBlock(Cursor in) {
    return in.at("END", "TRY") || in.at("END", "CATCH");
  }

  /// SQL Server needs no semicolon before these. Some hold secrets, which must not reach
  /// PostgreSQL's log as the tail of another statement.
  static boolean atEnd(Cursor in) {
    return in.peek().isTerminator()
        || atEndOfBlock(in)
        || (in.peek().startsLine() && SqlServerGrammar.surelyStarts(in));
  }

  private String read(BooleanSupplier alsoEnds) {
    do {
      take();
    } while (in.peek().kind() != Token.Kind.END
        && !(parentheses.isEmpty() && !atomic && (ends() || alsoEnds.getAsBoolean())));
    return text.toString();
  }

  /// After a comma, a `go` on a line of its own is a column. So is a `catch` after the `END` of a
  /// `CASE`.
  private boolean ends() {
    return in.at(";") || (!previous.equals(",") && !(blocks > 0 && in.at("END")) && atEnd(in));
  }

  private void take() {
    // PostgreSQL would refuse the whole text, and write it to its log.
    if (SqlServerGrammar.holdsSecret(in)) {
      throw in.expected(
          parentheses.isEmpty()
              ? "the statement before this to end with \";\""
              : "\")\" before this");
    }
    if (in.at("TABLE", "(") && BEFORE_FROM_ITEM.contains(previous)) {
      replace("");
      replace("");
      parentheses.push(true);
    } else if (in.at("INFORMATION_SCHEMA", ".", "TASK_HISTORY", "(")
        && Boolean.TRUE.equals(parentheses.peek())) {
      replace("tailrace");
    } else if (in.at(")") && Boolean.TRUE.equals(parentheses.poll())) {
      replace("");
    } else {
      if (in.at("(")) {
        parentheses.push(false);
      } else if (previous.equals("BEGIN") && in.at("ATOMIC")) {
        atomic = true;
        blocks++;
      } else if (atKeyword("CASE")) {
        blocks++;
      } else if (atKeyword("END") && blocks > 0 && --blocks == 0) {
        atomic = false;
      }
      copy();
    }
  }

  /// A reserved word may still name a column after these two.
  private boolean atKeyword(String word) {
    return in.at(word) && !previous.equals(".") && !previous.equals("AS");
  }

  private Token copy() {
    Token token = in.take();
    text.append(in.text(start + text.length(), token.end()));
    previous = token.is(token.value()) ? token.value() : "";
    return token;
  }

  private void replace(String shorter) {
    Token token = copy();
    text.setLength(token.start() - start);
    text.append(shorter).repeat(' ', token.end() - token.start() - shorter.length());
  }
}
