package dev.tailrace.source.poll;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.Cells;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.TableReader;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/// A stored version in the order of its identities, in one snapshot of the home database.
final class VersionScan implements TableReader.Scan {
  private static final int PAGE_ROWS = 2_000;
  private static final int ROW_BYTES = 100;
  private static final String START = new UUID(0, 0).toString();

  private final TextConnection connection;
  private final PollStore store;
  private final int table;
  private final TableSchema schema;
  private final long rows;
  private final long head;

  /// Starts each cursor, so that one from before a change of key is not used.
  private final String signature;

  private final boolean first;
  private String identity = START;
  private int copy;
  private long left;

  VersionScan(
      TextConnection connection,
      DatabaseUrl database,
      PollStore store,
      PolledTable polled,
      TableReader.Range range) {
    this.connection = connection;
    this.store = store;
    this.table = polled.number();
    // The lock keeps the columns as they are, and comes before the snapshot.
    query(
        "SELECT pg_advisory_lock_shared(hashtext('tailrace.polled_tables'), %d)".formatted(table));
    List<@Nullable String> found =
        query(
                """
                BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off;
                SELECT layout, row_count, head FROM tailrace.polled_tables JOIN tailrace.poll_logs USING (source)
                WHERE id = %d AND layout IS NOT NULL
                """
                    .formatted(table))
            .stream()
            .findFirst()
            .orElseThrow(
                () -> Failure.passing(polled.name() + " has no stored version at present."));
    RowLayout layout = RowLayout.read(requireNonNull(found.get(0)));
    this.schema = layout.schema(database);
    this.rows = Long.parseLong(requireNonNull(found.get(1)));
    this.head = Long.parseLong(requireNonNull(found.get(2)));
    this.signature = table + " " + layout.identity() + " ";
    this.left = isChunk() ? range.limit() : Long.MAX_VALUE;
    if (isChunk() && range.cursor() instanceof String cursor && cursor.startsWith(signature)) {
      identity = cursor.substring(signature.length());
      copy = 1;
    }
    this.first = copy == 0;
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public long estimatedRows() {
    return rows;
  }

  @Override
  public boolean isChunk() {
    return !schema.key().isEmpty();
  }

  @Override
  public boolean isFirst() {
    return first;
  }

  @Override
  public LongPredicate visibility() {
    return commit -> commit <= head;
  }

  /// About a megabyte at a time.
  @Override
  public TableReader.@Nullable Rows next() {
    var page = new ArrayList<Row>();
    long bytes = 0;
    for (var found :
        query(
            """
            SELECT identity, copy, array_send(cells) FROM (
              SELECT *, sum(size) OVER (ORDER BY identity, copy) - size AS earlier FROM (
                SELECT * FROM tailrace.polled_rows WHERE polled = %d AND (identity, copy) > (%s, %d)
                ORDER BY identity, copy LIMIT %d) page) sized
            WHERE earlier < 1 << 20 ORDER BY identity, copy
            """
                .formatted(table, Sql.literal(identity), copy, Math.min(left, PAGE_ROWS)))) {
      identity = requireNonNull(found.get(0));
      copy = Integer.parseInt(requireNonNull(found.get(1)));
      page.add(Cells.row(requireNonNull(found.get(2))));
      bytes += ROW_BYTES + page.getLast().size();
    }
    left -= page.size();
    return page.isEmpty() ? null : new TableReader.Rows(page, bytes);
  }

  @Override
  public String cursor() {
    return signature + identity;
  }

  @Override
  public void close() {
    query("ROLLBACK; SELECT pg_advisory_unlock_all()");
  }

  private List<List<@Nullable String>> query(String script) {
    try {
      return connection.rows(script);
    } catch (SqlError e) {
      throw store.explain(e);
    }
  }
}
