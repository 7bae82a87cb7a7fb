package dev.tailrace.cli.print;

import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Prints one result set, whose values are in PostgreSQL's text form. Nothing is flushed.
public interface RowPrinter {
  /// @param type PostgreSQL's name for it, such as `integer`
  record Column(String name, String type) {
    private static final Set<String> NUMBERS =
        Set.of("smallint", "integer", "bigint", "oid", "real", "double precision");

    /// Whether it is an integer or a float. A decimal would lose digits in most readers.
    boolean isNumber() {
      return NUMBERS.contains(type);
    }
  }

  void row(List<@Nullable String> values) throws IOException;

  /// Follows the last row.
  void end() throws IOException;
}
