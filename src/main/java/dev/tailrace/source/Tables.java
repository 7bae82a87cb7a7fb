package dev.tailrace.source;

import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A database's tables and views as they are now, in one read-only snapshot (also on a standby),
/// with the log's own texts and codecs. Needs only SELECT. For one virtual thread, but any may
/// close it. It is of no more use after an error in [#read].
public interface Tables extends AutoCloseable {
  record Entry(long id, TableName name) {}

  /// Tables (not partitions), views and materialized views.
  List<Entry> list();

  /// Its columns, generated ones too, and its primary key. They hold until this is closed. The
  /// snapshot starts at the first estimate or read, so describe every table before that.
  ///
  /// @param name as SQL spells it
  /// @throws Failure that is invalid, if there is no such table
  TableSchema describe(String name);

  long estimatedRows(TableSchema table);

  /// Whether it hides rows from some roles, though perhaps not from this one.
  boolean hasRowSecurity(TableSchema table);

  /// Reads in bounded memory, and fails rather than read a part under row-level security.
  ///
  /// @param condition in the database's SQL
  void read(TableSchema table, @Nullable String condition, Consumer<TableReader.Rows> sink);

  @Override
  void close();
}
