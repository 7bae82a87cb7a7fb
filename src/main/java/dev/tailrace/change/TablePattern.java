package dev.tailrace.change;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// `schema.table`, where `*` stands for any characters. A part in double quotes is matched exactly,
/// and any other in whatever letter case.
public record TablePattern(String text, Part schema, Part table) {

  /// Tailrace's own schema, which no pattern matches.
  public static final String OWN_SCHEMA = "tailrace";

  private static final int MAX_LENGTH = 512;
  private static final String PART = "(\"(?:[^\"]|\"\")++\"|[^.\",\\s]++)";
  private static final Pattern SYNTAX = Pattern.compile(PART + "\\." + PART);

  /// @param pieces the literal text between the stars
  public record Part(List<String> pieces, boolean quoted) {

    static Part parse(String text) {
      return text.startsWith("\"")
          ? new Part(List.of(text.substring(1, text.length() - 1).replace("\"\"", "\"")), true)
          : new Part(List.of(fold(text).split("\\*", -1)), false);
    }

    boolean matches(String name) {
      String rest = quoted ? name : fold(name);
      if (pieces.size() == 1) {
        return rest.equals(pieces.getFirst());
      }
      if (!rest.startsWith(pieces.getFirst())) {
        return false;
      }
      int at = pieces.getFirst().length();
      for (String piece : pieces.subList(1, pieces.size() - 1)) {
        at = rest.indexOf(piece, at);
        if (at < 0) {
          return false;
        }
        at += piece.length();
      }
      return rest.length() - pieces.getLast().length() >= at && rest.endsWith(pieces.getLast());
    }
  }

  public static TablePattern parse(String text) {
    if (text.length() > MAX_LENGTH) {
      throw Failure.invalid("A table name has at most " + MAX_LENGTH + " characters.");
    }
    Matcher parts = SYNTAX.matcher(text.strip());
    if (!parts.matches()) {
      throw Failure.invalid(
          "\"%s\" is not a table name. Write schema.table, such as public.orders or sales.*."
              .formatted(text));
    }
    var pattern =
        new TablePattern(parts.group(), Part.parse(parts.group(1)), Part.parse(parts.group(2)));
    if (pattern.schema.pieces().equals(List.of(OWN_SCHEMA))) {
      throw Failure.invalid(text + " is in Tailrace's own schema, which cannot be captured.");
    }
    return pattern;
  }

  /// The pattern that matches this name alone.
  public static TablePattern of(TableName name) {
    return parse(name.quoted());
  }

  public boolean isOfMessages() {
    return schema.pieces().getFirst().equals(TableName.MESSAGES);
  }

  public boolean hasWildcard() {
    return schema.pieces().size() > 1 || table.pieces().size() > 1;
  }

  public boolean matches(TableName name) {
    return !name.schema().equals(OWN_SCHEMA)
        && name.isOfMessages() == isOfMessages()
        && schema.matches(name.schema())
        && table.matches(name.table());
  }

  /// Patterns that differ only in spelling are equal.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof TablePattern that
        && schema.equals(that.schema)
        && table.equals(that.table);
  }

  @Override
  public int hashCode() {
    return 31 * schema.hashCode() + table.hashCode();
  }

  static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public String toString() {
    return text;
  }
}
