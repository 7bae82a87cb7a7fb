package dev.tailrace.source.relay;

import dev.tailrace.change.Row;
import dev.tailrace.source.TableReader;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A query's rows, about a megabyte at a time.
final class RowFetch {
  private static final int PAGE_BYTES = 1 << 20;
  private static final int MAX_PAGE_ROWS = 5000;
  private static final int ROW_BYTES = 100;

  private final List<Dialect.Selected> columns;
  private final Line.Pages pages;
  private int pageRows = 4;

  /// @param conditions each on a line of its own, so that a comment at its end hides nothing
  RowFetch(
      Dialect dialect, Dialect.Table table, List<String> conditions, String order, long limit) {
    this.columns = table.columns();
    String where =
        conditions.isEmpty()
            ? ""
            : conditions.stream().collect(Collectors.joining("\n) AND (", " WHERE (", "\n)"));
    this.pages =
        dialect
            .line()
            .pages(
                dialect.select(
                    columns.stream()
                        .map(Dialect.Selected::expression)
                        .collect(Collectors.joining(", ")),
                    "FROM " + table.from() + where + order,
                    limit));
  }

  /// Null at the end.
  TableReader.@Nullable Rows next() {
    List<Row> rows =
        pages.next(pageRows).stream().map(found -> RowText.row(columns, found::getValue)).toList();
    if (rows.isEmpty()) {
      return null;
    }
    long bytes = rows.stream().mapToLong(row -> ROW_BYTES + 8L * columns.size() + row.size()).sum();
    pageRows =
        Math.clamp(
            (long) PAGE_BYTES * rows.size() / bytes, 1, Math.min(MAX_PAGE_ROWS, 8 * pageRows));
    return new TableReader.Rows(rows, bytes);
  }
}
