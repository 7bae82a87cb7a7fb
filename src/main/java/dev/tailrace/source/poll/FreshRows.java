package dev.tailrace.source.poll;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.postgres.BinaryCopy;
import dev.tailrace.postgres.Cells;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.source.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// One reading of a table, on its way into a temporary table at home.
final class FreshRows {
  /// What is held in memory, and so the most that is in flight to the home database.
  private static final long PIECE_BYTES = 1 << 20;

  private static final int EXAMPLE_CHARACTERS = 200;

  private final TextConnection home;
  private final RowLayout layout;
  private final int[] columns;
  private final int[] key;
  private final Cells hasher = new Cells();
  private final List<Row> piece = new ArrayList<>();
  private long pieceBytes;
  private long count;

  FreshRows(TextConnection home, RowLayout layout) {
    this.home = home;
    this.layout = layout;
    this.columns = IntStream.range(0, layout.columns().size()).toArray();
    this.key = layout.key().stream().mapToInt(Integer::intValue).toArray();
    home.run(
        """
        CREATE TEMP TABLE reading (identity uuid, place bigint, size int, cells bytea[]);
        CREATE TEMP VIEW fresh AS SELECT *, %s AS copy FROM pg_temp.reading
        """
            .formatted(key.length > 0 ? "1" : "(row_number() OVER (PARTITION BY identity))::int"));
  }

  void add(TableReader.Rows read) {
    read.rows().forEach(this::check);
    piece.addAll(read.rows());
    pieceBytes += read.bytes();
    if (pieceBytes >= PIECE_BYTES) {
      send();
    }
  }

  /// Leaves the rows in `pg_temp.fresh`, and returns their number. Fails if two have one key.
  long finish() {
    send();
    if (key.length > 0) {
      for (var twin :
          home.rows(
              """
              SET work_mem = '64MB';
              SELECT array_send(cells) FROM pg_temp.reading WHERE identity = (
                SELECT identity FROM pg_temp.reading GROUP BY identity HAVING count(*) > 1 LIMIT 1) LIMIT 1
              """)) {
        throw badKey("more than one row has", Cells.row(requireNonNull(twin.getFirst())));
      }
    }
    return count;
  }

  private void check(Row row) {
    for (int column : columns) {
      if (!row.isAvailable(column)) {
        throw Failure.invalid(
            "a value of its column %s is not UTF-8, so it cannot be compared.\nCorrect the value, or poll a view without that column."
                .formatted(layout.columns().get(column).name()));
      }
    }
    for (int column : key) {
      if (!row.hasValue(column)) {
        throw badKey("a row has a null in", row);
      }
    }
  }

  private void send() {
    BinaryCopy.into(
        "pg_temp.reading",
        home,
        out -> {
          for (Row row : piece) {
            byte[] cells = Cells.ofBytes(row, columns);
            out.row(4)
                .uuid(hasher.identity(key.length == 0 ? cells : Cells.ofBytes(row, key)))
                .int8(++count)
                .int4(cells.length)
                .raw(cells);
          }
        });
    piece.clear();
    pieceBytes = 0;
  }

  private Failure badKey(String what, Row row) {
    String example =
        layout.key().stream()
            .map(column -> layout.columns().get(column).name() + " = " + shown(row, column))
            .collect(Collectors.joining(", "));
    return Failure.invalid(
        "%s the key %s.\nMend the rows, or name other columns under the source's keys."
            .formatted(what, example));
  }

  /// As a JSON string, so that it stays one line of text.
  private static String shown(Row row, int column) {
    String text = new String(row.bytesOf(column), UTF_8);
    return row.hasValue(column)
        ? JsonNodeFactory.instance
            .textNode(text.substring(0, Math.min(text.length(), EXAMPLE_CHARACTERS)))
            .toString()
        : "NULL";
  }
}
