package dev.tailrace.cli.print;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/// Keeps a user's text from moving a terminal's cursor, or turning its line round.
public final class TerminalText {
  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}\\u2028-\\u202E\\u2066-\\u2069]");

  private TerminalText() {}

  /// On one line, with control characters as escapes.
  public static String line(String text) {
    return CONTROL
        .matcher(text)
        .replaceAll(control ->
            Matcher.quoteReplacement(
                switch (control.group()) {
                  case "\n" -> "\\n";
                  case "\r" -> "\\r";
                  case "\t" -> "\\t";
                  default -> "\\u%04x".formatted((int) control.group().charAt(0));
                }));
  }

  /// The same, but with its line breaks.
  public static String lines(String text) {
    return text.lines().map(TerminalText::line).collect(Collectors.joining("\n"));
  }
}
