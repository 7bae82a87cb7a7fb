package dev.tailrace.statement;

import static java.util.Objects.requireNonNull;

/// A script that breaks the grammar. The message says what was expected and never what was found,
/// which may be a secret.
final class SyntaxError extends RuntimeException {
  private static final long serialVersionUID = 1;
  static final String STATE = "42601";

  final int offset;

  /// Whether more text could mend it.
  final boolean unfinished;

  SyntaxError(String message, int offset, boolean unfinished) {
    super(message, null, false, false);
    this.offset = offset;
    this.unfinished = unfinished;
  }

  SyntaxError(String message, Token token) {
    this(message, token.start(), token.kind() == Token.Kind.END);
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
