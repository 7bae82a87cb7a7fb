package dev.tailrace.statement;

/// Why a script stopped, and where. Lines and columns count from 1.
///
/// @param state PostgreSQL's SQLSTATE, or the nearest to it
public record ScriptError(String message, String state, int line, int column) {
  static ScriptError at(String script, int offset, String state, String message) {
    int line = 1;
    int lineStart = script.startsWith("\uFEFF") ? 1 : 0;
    for (int at = 0; at < offset; at++) {
      if (script.charAt(at) == '\n'
          || (script.charAt(at) == '\r' && !script.startsWith("\n", at + 1))) {
        line++;
        lineStart = at + 1;
      }
    }
    return new ScriptError(
        message, state, line, 1 + script.codePointCount(Math.min(lineStart, offset), offset));
  }

  @Override
  public String toString() {
    return "Line %d, column %d: %s".formatted(line, column, message);
  }
}
