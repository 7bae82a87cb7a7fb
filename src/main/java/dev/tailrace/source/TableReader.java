package dev.tailrace.source;

import dev.tailrace.change.Change;
import dev.tailrace.change.Column;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/// Reads tables as they are now, beside the log and with no lock that stops a writer. Its methods
/// wait, and are for one virtual thread.
public interface TableReader extends AutoCloseable {
  /// The prefix of the messages that [#mark] writes.
  String MARK_PREFIX = "tailrace";

  TableSchema MARKS =
      new TableSchema(
          0,
          TableName.ofMessages(MARK_PREFIX),
          List.of(new Column("content", "text", PortableType.TEXT)),
          List.of());

  /// A mark, for a log that Tailrace adds them to itself.
  static Change markIn(Transaction transaction, String text) {
    return new Change(Operation.INSERT, MARKS, transaction, 1, null, Row.of(Arrays.asList(text)));
  }

  /// @param cursor where an earlier scan ended, or null for the start
  /// @param condition in the source's SQL
  record Range(long table, @Nullable String cursor, @Nullable String condition, int limit) {}

  /// @param bytes about how much memory they hold on to
  record Rows(List<Row> rows, long bytes) {}

  /// One consistent view of a table, whose columns cannot change until it is closed.
  interface Scan extends AutoCloseable {
    TableSchema schema();

    long estimatedRows();

    /// Whether it gives the first rows of its range, in the order of a key. Otherwise it gives them
    /// all.
    boolean isChunk();

    /// Whether it starts at the first row: also if the cursor is of a key that the table no longer
    /// has.
    boolean isFirst();

    /// Which transactions' changes it shows, by their ids.
    LongPredicate visibility();

    /// False if it may show other transactions too. Then its table has a key.
    default boolean isExact() {
      return true;
    }

    /// The next rows, or null at the end.
    @Nullable Rows next();

    /// Where a scan would go on after the rows so far, of which there is at least one.
    String cursor();

    @Override
    void close();
  }

  /// The open transactions that may have written to a table.
  Set<String> writers(long table);

  /// Which transactions' changes a scan would show now.
  LongPredicate visibility();

  /// Null if the table has been dropped. A [Failure] is refused if the login may not read every
  /// row, and invalid if the condition is at fault.
  @Nullable Scan scan(Range range);

  /// Has the log give a message, in a transaction that comes after all that any open scan shows.
  void mark(String text);

  @Override
  void close();
}
