package dev.tailrace.diff;

import dev.tailrace.source.DatabaseUrl;
import java.nio.file.Path;

/// One version of a table.
public sealed interface Side {
  /// @param name of a table or a view, as SQL spells it
  record Table(DatabaseUrl database, String name) implements Side {}

  /// A CSV file with a header.
  record File(Path path) implements Side {}
}
