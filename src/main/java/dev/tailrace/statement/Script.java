package dev.tailrace.statement;

import java.util.regex.Pattern;

/// What a client needs to know about the text that it sends.
public final class Script {
  public static final int MAX_BYTES = 8 << 20;

  private static final Pattern TERMINATED = Pattern.compile("(?i)(?:;|[\r\n]\\s*+GO)\\s*+\\z");

  private Script() {}

  /// Whether a prompt should run this, rather than wait for another line.
  public static boolean isComplete(String text) {
    var in = new Cursor(text);
    var parser = new Parser(in);
    try {
      while (parser.hasNext()) {
        parser.next();
        if (in.peek().kind() == Token.Kind.END) {
          return false;
        }
      }
      return true;
    } catch (SyntaxError e) {
      // The rest of a faulty statement must not become a statement of its own.
      return !e.unfinished && TERMINATED.matcher(text).find();
    }
  }
}
