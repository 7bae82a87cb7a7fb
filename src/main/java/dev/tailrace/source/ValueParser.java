package dev.tailrace.source;

import dev.tailrace.change.Column;
import dev.tailrace.change.Row;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A database that reads texts as values of its own types. For one virtual thread.
public interface ValueParser {
  /// Rows as [Tables#read] would give them, but with no value rounded or cut to fit its column.
  ///
  /// @throws Failure that is invalid, with the cause alone, if a text is no value of its type
  List<Row> parse(List<Column> columns, List<List<@Nullable String>> texts);
}
