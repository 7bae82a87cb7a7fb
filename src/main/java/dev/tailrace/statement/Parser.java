package dev.tailrace.statement;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Reads a script one statement at a time. Whatever does not start as one of Tailrace's own
/// statements is PostgreSQL's.
final class Parser {
  private static final int MAX_NESTING = 32;

  private final Cursor in;
  private int nesting;

  Parser(Cursor in) {
    this.in = in;
  }

  /// Skips empty statements.
  boolean hasNext() {
    while (in.peek().isTerminator() && in.peek().kind() != Token.Kind.END) {
      in.take();
    }
    return in.peek().kind() != Token.Kind.END;
  }

  /// Leaves the statement's terminator unread.
  Statement.Placed next() {
    int offset = in.peek().start();
    return new Statement.Placed(
        offset, own().orElseGet(() -> new Statement.Native(NativeText.statement(in))));
  }

  /// Reads one of Tailrace's own statements, if one starts here.
  Optional<Statement> own() {
    if (in.at("BEGIN", "TRY")) {
      return Optional.of(tryCatch());
    }
    if (NativeText.atEndOfBlock(in) || in.at("BEGIN", "CATCH")) {
      throw in.expected("BEGIN TRY before this");
    }
    return new SnowflakeGrammar(in).statement().or(() -> new SqlServerGrammar(in).statement());
  }

  private Statement tryCatch() {
    if (++nesting > MAX_NESTING) {
      throw in.refused("BEGIN TRY nests at most " + MAX_NESTING + " deep.");
    }
    var statement = new Statement.Try(block("TRY"), block("CATCH"));
    nesting--;
    return statement;
  }

  private List<Statement.Placed> block(String keyword) {
    if (!in.accept("BEGIN", keyword)) {
      throw in.expected("BEGIN " + keyword);
    }
    var statements = new ArrayList<Statement.Placed>();
    while (!in.accept("END", keyword)) {
      if (in.accept(";")) {
        continue;
      }
      if (in.peek().isTerminator() || NativeText.atEndOfBlock(in)) {
        throw in.expected("END " + keyword);
      }
      statements.add(next());
    }
    return statements;
  }
}
