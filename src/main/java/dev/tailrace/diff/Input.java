package dev.tailrace.diff;

import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.Tables;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A side that is ready to be read.
sealed interface Input permits TableInput, CsvInput {
  TableSchema schema();

  /// What a message calls it.
  String label();

  /// The kind of database that spells its values, or null if they are plain text.
  @Nullable Class<? extends Tables> dialect();

  void read(Consumer<List<Row>> sink);
}
