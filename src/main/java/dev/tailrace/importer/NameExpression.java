package dev.tailrace.importer;

import java.util.ArrayDeque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// One of Debezium's anchored regular expressions, as the `*` patterns that it stands for.
///
/// It takes letters, `\.`, `.`, `.*` and groups of alternatives. The dots between a name's parts
/// may fall on any of those three, so `.*.ssn` also means the column `user_ssn`. Every placing is
/// returned, and has [#ANY] where a bare dot is left to match some other character.
final class NameExpression {
  static final String ANY = "?";

  /// Groups in a row multiply, as do the placings of dots.
  private static final int MAX_NAMES = 2_000;

  private static final int MAX_LENGTH = 4_096;

  private static final Pattern INNER_GROUP =
      Pattern.compile("(?<!\\\\)\\((?:\\?:)?([^()]*)(?<!\\\\)\\)(?![*+?{])");
  private static final Pattern TOKEN =
      Pattern.compile("\\.\\*|\\\\?\\.|\\\\[$_-]|[\\p{L}\\p{M}\\p{N}_-]");

  private NameExpression() {}

  /// Splits a list at the commas that are not escaped.
  static List<String> items(String list) {
    return Stream.of(list.split("(?<!\\\\),", -1))
        .map(String::strip)
        .filter(item -> !item.isEmpty())
        .toList();
  }

  /// Each name's parts, or nothing if patterns cannot say the same.
  static List<List<String>> names(String regex, int parts) {
    var names = new LinkedHashSet<List<String>>();
    var waiting = new ArrayDeque<>(List.of(regex));
    for (int steps = 0; !waiting.isEmpty(); steps++) {
      String next = waiting.removeFirst();
      if (steps > MAX_NAMES || next.length() > MAX_LENGTH) {
        return List.of();
      }
      Matcher group = INNER_GROUP.matcher(next);
      if (group.find()) {
        for (String choice : group.group(1).split("\\|", -1)) {
          waiting.add(next.substring(0, group.start()) + choice + next.substring(group.end()));
        }
        continue;
      }
      for (String choice : next.split("\\|", -1)) {
        String bare = choice.replaceAll("^\\^|(?<!\\\\)\\$$", "");
        List<String> tokens = TOKEN.matcher(bare).results().map(MatchResult::group).toList();
        if (!String.join("", tokens).equals(bare) || !place(tokens, parts, names)) {
          return List.of();
        }
      }
    }
    return List.copyOf(names);
  }

  /// Whether the tokens can spell a name of so many parts.
  private static boolean place(List<String> tokens, int parts, Set<List<String>> names) {
    List<String> placings = List.of("");
    for (String token : tokens) {
      List<String> readings =
          switch (token) {
            case ".*" -> List.of("*", "*.*", "*.*.*");
            case "." -> List.of(".", ANY);
            default -> List.of(token.replace("\\", ""));
          };
      placings =
          placings.stream()
              .flatMap(start -> readings.stream().map(start::concat))
              .filter(name -> name.chars().filter(letter -> letter == '.').count() < parts)
              .toList();
      if (placings.size() > MAX_NAMES) {
        return false;
      }
    }
    List<List<String>> whole =
        placings.stream()
            .map(name -> List.of(name.replaceAll("\\*+", "*").split("\\.", -1)))
            .filter(name -> name.size() == parts && !name.contains(""))
            .toList();
    names.addAll(whole);
    return !whole.isEmpty();
  }
}
