package dev.tailrace.diff;

import dev.tailrace.source.postgres.PostgresTables;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/// An SQL expression of a column, the same for both sides, that is equal only where [Comparison]
/// finds the values equal. It has one of PostgreSQL's own types, and no collation to speak of.
///
/// @param template holds the column's place as `%s`
/// @param exact whether it is also equal wherever the values are, as a key's must be
record PostgresImage(Pair pair, String template, boolean exact) {
  private static final Set<String> INTEGERS = Set.of("smallint", "integer", "bigint");
  private static final Set<String> STRINGS = Set.of("text", "character varying", "bpchar");

  /// The types whose `=` is the comparison's.
  private static final Set<String> PLAIN =
      Set.of(
          "smallint",
          "integer",
          "bigint",
          "real",
          "double precision",
          "boolean",
          "uuid",
          "bytea",
          "jsonb",
          "date",
          "time without time zone",
          "timestamp without time zone",
          "timestamp with time zone");

  /// Empty if the server cannot tell that any two values are equal.
  static Optional<PostgresImage> of(Pair pair) {
    String old = pair.old().column().type();
    String now = pair.now().column().type();
    var types =
        new HashSet<>(List.of(PostgresTables.unlimited(old), PostgresTables.unlimited(now)));
    String template = null;
    if (types.size() == 1 && PLAIN.containsAll(types)) {
      template = "%s::" + PostgresTables.unlimited(now);
    } else if (INTEGERS.containsAll(types)) {
      template = "%s::bigint";
    } else if (types.stream().allMatch(type -> type.equals("numeric") || INTEGERS.contains(type))) {
      template = old.equals(now) ? "%s::numeric" : "trim_scale(%s::numeric)";
    } else if (STRINGS.containsAll(types)) {
      template = (pair.kind() == Kind.PADDED ? "rtrim(%s::text)" : "%s::text") + " COLLATE \"C\"";
    }
    if (template != null) {
      return Optional.of(new PostgresImage(pair, template, true));
    }
    // Unlike a cast, a row's text has the type's own output, and tells null from every value.
    boolean sameIfSpelledAlike = pair.alike() || pair.kind() != Kind.TEXT;
    return sameIfSpelledAlike
        ? Optional.of(
            new PostgresImage(pair, "ROW(%s)::text COLLATE \"C\"", pair.kind() == Kind.TEXT))
        : Optional.empty();
  }

  /// Of the columns of a side that the query calls `old` or `new`.
  static String list(List<PostgresImage> images, Version version) {
    return images.stream().map(image -> image.in(version)).collect(Collectors.joining(", "));
  }

  String in(Version version) {
    return "(" + template.formatted(version + "." + pair.in(version).quoted()) + ")";
  }

  boolean isInteger() {
    return INTEGERS.stream().anyMatch(type -> template.equals("%s::" + type));
  }

  static boolean hasExactEquality(String type) {
    return PLAIN.contains(type) || type.equals("numeric");
  }

  static boolean isString(String type) {
    return STRINGS.contains(type);
  }
}
