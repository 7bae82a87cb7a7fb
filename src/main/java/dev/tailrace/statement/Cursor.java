package dev.tailrace.statement;

import dev.tailrace.change.TableName;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/// A parser's place in a script. Tokens are cut only when they are looked at, so a mistake further
/// on does not stop the statements before it.
final class Cursor {
  private final String text;
  private final Lexer lexer;
  private int offset;
  private @Nullable Token ahead;

  Cursor(String text) {
    this.text = text;
    this.lexer = new Lexer(text);
  }

  Token peek() {
    if (ahead == null) {
      ahead = lexer.after(offset);
    }
    return ahead;
  }

  Token peekSecond() {
    return lexer.after(peek().end());
  }

  Token take() {
    return pass(peek());
  }

  /// The end of the last token that was taken.
  int offset() {
    return offset;
  }

  String text(int start, int end) {
    return text.substring(start, end);
  }

  /// Whether these keywords or symbols come next.
  boolean at(String... spellings) {
    Token token = peek();
    for (int index = 0; token.is(spellings[index]); index++) {
      if (index == spellings.length - 1) {
        return true;
      }
      token = lexer.after(token.end());
    }
    return false;
  }

  boolean accept(String... spellings) {
    boolean found = at(spellings);
    if (found) {
      expect(spellings);
    }
    return found;
  }

  void expect(String... spellings) {
    for (String spelling : spellings) {
      if (!peek().is(spelling)) {
        throw expected(Character.isLetter(spelling.charAt(0)) ? spelling : '"' + spelling + '"');
      }
      take();
    }
  }

  String string() {
    return take(Token.Kind.STRING, "a string in single quotes");
  }

  String number() {
    return (accept("-") ? "-" : "") + take(Token.Kind.NUMBER, "a number");
  }

  boolean flag() {
    if (!at("TRUE") && !at("FALSE")) {
      throw expected("TRUE or FALSE");
    }
    return take().is("TRUE");
  }

  /// One name without its quotes, in the letter case that it was written in.
  String identifier(String what) {
    if (!peek().isName()) {
      throw expected(what);
    }
    Token name = at("[") ? pass(lexer.bracketed(peek())) : take();
    if (name.value().isEmpty()) {
      throw new SyntaxError("Expected " + what + " between the quotes.", name);
    }
    return name.kind() == Token.Kind.WORD ? text(name.start(), name.end()) : name.value();
  }

  /// A name of one or more parts, as PostgreSQL spells it.
  String name(String what) {
    var name = new StringJoiner(".");
    do {
      boolean plain = peek().kind() == Token.Kind.WORD;
      String part = identifier(what);
      name.add(plain ? part : TableName.quote(part));
    } while (accept("."));
    return name.toString();
  }

  SyntaxError expected(String what) {
    return refused("Expected " + what + ".");
  }

  SyntaxError refused(String message) {
    return new SyntaxError(message, peek());
  }

  private String take(Token.Kind kind, String what) {
    if (peek().kind() != kind) {
      throw expected(what);
    }
    return take().value();
  }

  private Token pass(Token token) {
    offset = token.end();
    ahead = null;
    return token;
  }
}
