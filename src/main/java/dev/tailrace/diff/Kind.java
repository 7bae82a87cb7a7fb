package dev.tailrace.diff;

import dev.tailrace.change.Column;
import dev.tailrace.source.PortableType;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/// Which spellings of a value mean the same, whatever the database.
enum Kind {
  /// Only the same bytes.
  TEXT,
  /// Blanks at the end do not count.
  PADDED,
  /// Neither scale nor the sign of zero counts.
  NUMBER,
  /// A date is its midnight, and a time without a zone is in UTC.
  TIME,
  /// Neither spacing, escapes, the order of members nor the scale of numbers counts.
  JSON;

  static Kind of(Column one, Column other) {
    Set<Kind> both = EnumSet.of(of(one), of(other));
    return both.size() == 1 ? of(one) : both.equals(Set.of(TEXT, PADDED)) ? PADDED : TEXT;
  }

  /// A file's column that no database has read as its own type still means a number or a time,
  /// beside one.
  static Kind ofText(Column inFile, Column other) {
    return of(inFile) == TEXT && other.codec() instanceof PortableType
        ? of(other)
        : of(inFile, other);
  }

  /// An array has the kind of its elements.
  static Kind of(Column column) {
    String type =
        (column.type().matches("(?i)n?char\\b.*") ? column.type() : column.postgresType())
            .toLowerCase(Locale.ROOT);
    if (type.startsWith("character varying")) {
      return TEXT;
    }
    return switch (type.split("[ (\\[]", 2)[0]) {
      case "character", "char", "nchar", "bpchar" -> PADDED;
      case "smallint", "integer", "bigint", "numeric", "real", "double" -> NUMBER;
      case "date", "timestamp" -> TIME;
      case "json", "jsonb" -> JSON;
      default -> TEXT;
    };
  }
}
