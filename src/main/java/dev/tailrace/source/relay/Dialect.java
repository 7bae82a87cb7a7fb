package dev.tailrace.source.relay;

import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// One kind of database's catalog and SQL, on one connection.
public interface Dialect {
  /// @param obstacle why it cannot be captured, with the mend on a second line, or null
  record Entry(TableName name, boolean view, @Nullable String obstacle) {}

  /// How a column is read.
  ///
  /// @param cell turns what `expression` gives, if that is not null, into the bytes that the log
  ///   gives. It returns null for a value that is unavailable.
  /// @param literal spells a cell in SQL, so that it compares as `quoted` sorts. Null if that
  ///   cannot be done.
  record Selected(
      String quoted,
      String expression,
      Function<Object, byte @Nullable []> cell,
      @Nullable Function<byte[], String> literal) {}

  /// @param from its name in a query
  record Table(
      TableSchema schema,
      String from,
      List<Selected> columns,
      long estimatedRows,
      boolean rowSecurity) {}

  Line line();

  /// Tables and views, without the system's own.
  List<Entry> entries();

  /// The schema of a name that has none.
  String defaultSchema();

  Optional<Table> describe(TableName name);

  /// Starts a read-only transaction in which every query sees the same rows.
  void begin();

  void end();

  /// @param rest from `FROM` to the end of any `ORDER BY`
  String select(String columns, String rest, long limit);
}
