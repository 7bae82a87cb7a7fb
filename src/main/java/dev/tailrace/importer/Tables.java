package dev.tailrace.importer;

import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import java.util.List;
import java.util.Locale;

/// A pattern of tables, in which `*` stands for any characters.
record Tables(String schema, String table) {

  static Tables of(List<String> parts) {
    return new Tables(parts.get(0).toLowerCase(Locale.ROOT), parts.get(1).toLowerCase(Locale.ROOT));
  }

  boolean hasWildcard() {
    return toString().contains("*");
  }

  /// Whether this matches every table that the other does.
  boolean covers(Tables other) {
    return covers(schema, other.schema) && covers(table, other.table);
  }

  boolean overlaps(Tables other) {
    return overlap(schema, other.schema) && overlap(table, other.table);
  }

  /// A star in the narrower part can only be matched by a star, so matching its text is enough.
  static boolean covers(String wide, String narrow) {
    return TablePattern.parse("s." + wide).matches(new TableName("s", narrow));
  }

  private static boolean overlap(String one, String other) {
    if (!one.contains("*") || !other.contains("*")) {
      return covers(one, other) || covers(other, one);
    }
    String start = one.substring(0, one.indexOf('*'));
    String otherStart = other.substring(0, other.indexOf('*'));
    String end = one.substring(one.lastIndexOf('*') + 1);
    String otherEnd = other.substring(other.lastIndexOf('*') + 1);
    return (start.startsWith(otherStart) || otherStart.startsWith(start))
        && (end.endsWith(otherEnd) || otherEnd.endsWith(end));
  }

  @Override
  public String toString() {
    return schema + "." + table;
  }
}
