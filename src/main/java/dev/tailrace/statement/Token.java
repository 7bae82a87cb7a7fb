package dev.tailrace.statement;

/// @param value a word in upper case, or a string or a name without its quotes
/// @param startsLine whether only blanks and comments come before it on its line
record Token(Kind kind, String value, int start, int end, boolean startsLine) {
  enum Kind {
    WORD,
    QUOTED_NAME,
    STRING,
    NUMBER,
    SYMBOL,
    GO,
    END
  }

  /// Whether this is that keyword, given in upper case, or that symbol.
  boolean is(String spelling) {
    return (kind == Kind.WORD || kind == Kind.SYMBOL) && value.equals(spelling);
  }

  boolean isName() {
    return kind == Kind.WORD || kind == Kind.QUOTED_NAME || is("[");
  }

  boolean isTerminator() {
    return kind == Kind.END || kind == Kind.GO || is(";");
  }

  /// A string may be a secret.
  @Override
  public String toString() {
    return kind + " at " + start;
  }
}
