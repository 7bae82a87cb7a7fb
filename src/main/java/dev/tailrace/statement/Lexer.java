package dev.tailrace.statement;

import static java.util.Objects.requireNonNullElse;

import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Cuts text into tokens by [PostgreSQL's
/// rules](https://www.postgresql.org/docs/current/sql-syntax-lexical.html). Each character of an
/// operator is a token of its own.
final class Lexer {
  private static final String LETTER = "A-Za-z_\\x{80}-\\x{10FFFF}";
  private static final Pattern WORD = Pattern.compile("[" + LETTER + "][" + LETTER + "0-9$]*+");
  private static final Pattern NUMBER = Pattern.compile("[0-9]++(?:\\.[0-9]++)?");
  private static final Pattern DOLLAR_QUOTE =
      Pattern.compile("\\$(?:[" + LETTER + "][" + LETTER + "0-9]*+)?\\$");
  private static final Pattern LINE_COMMENT = Pattern.compile("--[^\r\n]*+");
  private static final Pattern LINE_END = Pattern.compile("[ \t]*+(?:--|[\r\n]|\\z)");
  private static final Pattern ESCAPE =
      Pattern.compile(
          "(?s)''|\\\\(?:([0-7]{1,3})|x(\\p{XDigit}{1,2})|u(\\p{XDigit}{4})|U(000\\p{XDigit}{5}|0010\\p{XDigit}{4})|(.))");

  private final String text;

  Lexer(String text) {
    this.text = text;
  }

  /// The first token at or after an offset.
  Token after(int offset) {
    int start = offset;
    boolean startsLine = offset == 0;
    while (start < text.length()) {
      char next = text.charAt(start);
      if (text.startsWith("--", start)) {
        start = endOf(LINE_COMMENT, start);
      } else if (text.startsWith("/*", start)) {
        start = endOfComment(start);
      } else if (Character.isWhitespace(next) || next == '\uFEFF') {
        startsLine |= next == '\n' || next == '\r';
        start++;
      } else {
        return at(start, startsLine);
      }
    }
    return new Token(Token.Kind.END, "", start, start, startsLine);
  }

  /// Reads SQL Server's `[name]`, which to PostgreSQL would be a subscript.
  Token bracketed(Token opening) {
    return quoted(
        Token.Kind.QUOTED_NAME, opening.start(), opening.start(), ']', opening.startsLine());
  }

  private Token at(int start, boolean startsLine) {
    char first = text.charAt(start);
    if (first == '\'' || first == '"') {
      return quoted(
          first == '"' ? Token.Kind.QUOTED_NAME : Token.Kind.STRING,
          start,
          start,
          first,
          startsLine);
    }
    if (text.startsWith("'", start + 1) && "EeNn".indexOf(first) >= 0) {
      return first == 'E' || first == 'e'
          ? escaped(start, startsLine)
          : quoted(Token.Kind.STRING, start, start + 1, '\'', startsLine);
    }
    int end = endOf(WORD, start);
    if (end > start) {
      String word = text.substring(start, end).toUpperCase(Locale.ROOT);
      boolean go = startsLine && word.equals("GO") && endOf(LINE_END, end) >= 0;
      return new Token(go ? Token.Kind.GO : Token.Kind.WORD, word, start, end, startsLine);
    }
    end = endOf(NUMBER, start);
    if (end > start) {
      return new Token(Token.Kind.NUMBER, text.substring(start, end), start, end, startsLine);
    }
    end = endOf(DOLLAR_QUOTE, start);
    if (end > start) {
      int closing = text.indexOf(text.substring(start, end), end);
      if (closing < 0) {
        throw unclosed("dollar quote", start);
      }
      return new Token(
          Token.Kind.STRING,
          text.substring(end, closing),
          start,
          closing + end - start,
          startsLine);
    }
    return new Token(Token.Kind.SYMBOL, String.valueOf(first), start, start + 1, startsLine);
  }

  private Token quoted(Token.Kind kind, int start, int opening, char quote, boolean startsLine) {
    String doubled = "" + quote + quote;
    int closing = text.indexOf(quote, opening + 1);
    while (closing >= 0 && text.startsWith(doubled, closing)) {
      closing = text.indexOf(quote, closing + 2);
    }
    if (closing < 0) {
      throw unclosed(kind == Token.Kind.STRING ? "string" : "name", start);
    }
    return new Token(
        kind,
        text.substring(opening + 1, closing).replace(doubled, "" + quote),
        start,
        closing + 1,
        startsLine);
  }

  private Token escaped(int start, boolean startsLine) {
    for (int at = start + 2; at < text.length(); at++) {
      if (text.charAt(at) == '\\' || text.startsWith("''", at)) {
        at++;
      } else if (text.charAt(at) == '\'') {
        String value =
            ESCAPE
                .matcher(text.substring(start + 2, at))
                .replaceAll(escape -> Matcher.quoteReplacement(meaningOf(escape)));
        return new Token(Token.Kind.STRING, value, start, at + 1, startsLine);
      }
    }
    throw unclosed("string", start);
  }

  private static String meaningOf(MatchResult escape) {
    for (int group = 1; group <= 4; group++) {
      if (escape.group(group) instanceof String digits) {
        return Character.toString(Integer.parseInt(digits, group == 1 ? 8 : 16));
      }
    }
    String letter = requireNonNullElse(escape.group(5), "'");
    return "bfnrt".contains(letter) ? escape.group().translateEscapes() : letter;
  }

  private int endOfComment(int start) {
    int depth = 0;
    int at = start;
    do {
      if (at >= text.length()) {
        throw unclosed("comment", start);
      }
      int step = text.startsWith("/*", at) ? 1 : text.startsWith("*/", at) ? -1 : 0;
      depth += step;
      at += step == 0 ? 1 : 2;
    } while (depth > 0);
    return at;
  }

  /// Where a match that starts here ends, or -1.
  private int endOf(Pattern pattern, int start) {
    Matcher match = pattern.matcher(text).region(start, text.length());
    return match.lookingAt() ? match.end() : -1;
  }

  private static SyntaxError unclosed(String what, int start) {
    return new SyntaxError("Expected the end of the " + what + " that starts here.", start, true);
  }
}
