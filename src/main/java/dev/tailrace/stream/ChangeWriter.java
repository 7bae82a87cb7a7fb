package dev.tailrace.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.capture.Budget;
import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Position;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.BinaryCopy;
import dev.tailrace.postgres.Cells;
import dev.tailrace.postgres.ServerError;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.source.PortableType;
import dev.tailrace.source.TruncatedRows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/// Writes one source's changes into `tailrace.changes_log`, each exactly once: the position of the
/// last one commits with them. It belongs to its feed's thread, and is replaced after any failure.
final class ChangeWriter implements AutoCloseable {
  private static final long DRAFT_BYTES = 4 << 20;

  /// The budget has no room for the next changes.
  static final class NoRoom extends RuntimeException {
    private static final long serialVersionUID = 1;
    final long bytes;

    NoRoom(long bytes) {
      super(null, null, false, false);
      this.bytes = bytes;
    }
  }

  private final FeedStore store;
  private final Budget budget;
  private final LongConsumer counted;
  private final Upkeep upkeep;
  private final Cells cells = new Cells();
  private final Map<Tracked, List<ChangeRow>> draft = new LinkedHashMap<>();
  private final Set<Tracked> altered = new HashSet<>();
  private Map<Long, Tracked> tracked;
  private FeedStore.Progress stored;
  private @Nullable TextConnection connection;
  private long written;
  private long head;
  private Position position;
  private long commitMicros;
  private long draftBytes;
  private boolean scanning;

  /// @param counted is told of the bytes that have been taken from the budget
  ChangeWriter(FeedStore store, Budget budget, LongConsumer counted, Upkeep upkeep) {
    this.store = store;
    this.budget = budget;
    this.counted = counted;
    this.upkeep = upkeep;
    this.stored = store.progress();
    this.tracked = store.tracked();
    this.written = stored.written();
    this.head = stored.head();
    this.position = stored.position();
    this.commitMicros = stored.commitMicros();
  }

  long storedBytes() {
    return stored.bytes();
  }

  Map<Long, Tracked> tracked() {
    return tracked;
  }

  void reloadTables() {
    tracked = store.tracked();
  }

  /// Whether a transaction has been written only in part.
  boolean isInsideTransaction() {
    return head < written;
  }

  /// @param passed how far the log had been read when the last of them was taken
  void write(List<ChangeBatch> batches, Position passed) {
    for (ChangeBatch batch : batches) {
      if (batch.snapshot() != scanning) {
        commit();
        scanning = batch.snapshot();
      }
      for (Change change : batch.changes()) {
        Position at = change.position();
        if (at.isAfter(position)) {
          reach(at);
          add(change);
          position = at;
          if (draftBytes >= Math.min(DRAFT_BYTES, budget.limit() / 8)) {
            commit();
          }
        }
      }
    }
    if (passed.isAfter(position)) {
      reach(passed);
    }
    commit();
  }

  /// Fits a table's change rows and streams to its columns, and returns it unless that has broken
  /// it off.
  @Nullable Tracked follow(Tracked table, TableSchema schema) {
    var change = new LayoutChange(table.layout, schema);
    if (!change.isNeeded()) {
      table.fitting = schema;
      return table;
    }
    commit();
    // Change rows that have been consumed neither have to be rewritten, nor to fit.
    while (upkeep.prune()) {}
    if (tryLayout(change.statement(table.id, false)) != null
        && tryLayout(change.statement(table.id, true)) instanceof ServerError error) {
      // The server's words may quote a value.
      breakOff(
          table, "its changes do not fit its table's new columns (SQLSTATE " + error.state() + ")");
    }
    reloadTables();
    return tracked.get(table.tableId);
  }

  /// Lets go of a connection that has had its time.
  void rest() {
    if (connection != null && connection.isOld()) {
      close();
    }
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }

  private void reach(Position next) {
    if (next.commit() != position.commit() || next.epoch() != position.epoch()) {
      head = written;
    }
  }

  private void add(Change change) {
    if (change.table().name().equals(TruncatedRows.NAME)) {
      addTruncated(change);
      return;
    }
    Tracked table = trackedIn(change, change.table().id());
    if (table != null && !change.table().equals(table.fitting)) {
      table = follow(table, change.table());
    }
    if (table == null) {
      return;
    }
    if (change.cutFrom() > 0) {
      throw tooLarge(change);
    }
    if (change.operation() != Operation.TRUNCATE) {
      Row before =
          change.before() instanceof Row row ? PortableType.atHome(row, change.table()) : null;
      Row after =
          change.after() instanceof Row row ? PortableType.atHome(row, change.table()) : null;
      if (isWhole(before, table) && isWhole(after, table)) {
        addRow(table, change, before, after);
      } else {
        breakOff(
            table,
            "the log lacks values of a row, as it does when a replica identity is not FULL, or PostgreSQL cannot hold one");
      }
    } else if (scanning) {
      table.snapshotFrom = written;
      altered.add(table);
    } else if (table.truncateCommit == change.transaction().commit()) {
      table.truncateCommit = 0;
      altered.add(table);
    } else {
      breakOff(table, "its table was truncated, and the rows that went are not known");
    }
  }

  private void addTruncated(Change change) {
    Row content = requireNonNull(change.after());
    if (content.cutFrom() > 0
        && new String(content.bytesOf(0), UTF_8).contains(upkeep.truncateKey())) {
      throw tooLarge(change);
    }
    if (Truncation.read(content, upkeep.truncateKey()) instanceof Truncation message
        && trackedIn(change, message.table()) instanceof Tracked table) {
      if (message.isRow() && !table.isKeyed() && !message.fits(table.layout)) {
        breakOff(
            table, "its table, which has no key, was truncated just after its columns changed");
      } else if (message.isRow()) {
        addRow(table, change, message.row(table.layout), null);
      } else if (message.isWhole()) {
        table.truncateCommit = change.transaction().commit();
        altered.add(table);
      } else {
        breakOff(
            table,
            "its table was truncated, and its rows were too many to keep or could not all be seen");
      }
    }
  }

  private @Nullable Tracked trackedIn(Change change, long id) {
    return tracked.get(id) instanceof Tracked table
            && change.transaction().commit() > table.sinceCommit
        ? table
        : null;
  }

  private void addRow(Tracked table, Change change, @Nullable Row before, @Nullable Row after) {
    // Commit times may step back a little, and a time has to name one place in the feed.
    commitMicros = Math.max(commitMicros, change.transaction().commitMicros());
    var row =
        new ChangeRow(++written, commitMicros, scanning, image(before, table), image(after, table));
    draft.computeIfAbsent(table, _ -> new ArrayList<>()).add(row);
    draftBytes += row.bytes();
  }

  private ChangeRow.@Nullable Image image(@Nullable Row row, Tracked table) {
    if (row == null) {
      return null;
    }
    byte[] all = Cells.of(row, table.columns);
    return new ChangeRow.Image(
        all, cells.identity(table.isKeyed() ? Cells.of(row, table.key) : all));
  }

  private static boolean isWhole(@Nullable Row row, Tracked table) {
    for (int column : table.columns) {
      if (row != null && !row.isAvailable(column)) {
        return false;
      }
    }
    return true;
  }

  private static Failure tooLarge(Change change) {
    int megabytes = (change.cutFrom() >> 20) + 1;
    return Failure.refused(
        "A change to %s takes %d MB, and may take only a tenth of the heap.\nSet TAILRACE_JAVA_OPTS=-Xmx%dm or more. Nothing has been skipped."
            .formatted(change.table().name(), megabytes, 12 * megabytes));
  }

  private void breakOff(Tracked table, String reason) {
    store.breakOff(table.tableId, reason);
    tracked.remove(table.tableId);
  }

  /// Returns what is wrong with the change itself, if anything.
  private @Nullable ServerError tryLayout(String statement) {
    store.begin(connection(), stored, stored);
    try {
      connection().run(statement + "; COMMIT");
      return null;
    } catch (SqlError e) {
      connection().run("ROLLBACK");
      if (e.error().state().matches("55P03|40...")) {
        throw Failure.passing(
            "A table's columns have changed, and an open transaction uses one of its streams.\nThe source's streams go on when it ends.");
      }
      if (e.error().state().matches("5[378]...|XX...")) {
        throw e;
      }
      return e.error();
    }
  }

  private void commit() {
    if (draft.isEmpty() && altered.isEmpty() && head == stored.head()) {
      return;
    }
    if (!budget.tryTake(draftBytes) && draftBytes > 0) {
      throw new NoRoom(draftBytes);
    }
    counted.accept(draftBytes);
    var next =
        new FeedStore.Progress(written, head, position, commitMicros, stored.bytes() + draftBytes);
    List<RowIds> ids =
        draft.entrySet().stream()
            .map(rows -> new RowIds(rows.getKey(), rows.getValue(), store.sql))
            .toList();
    TextConnection home = connection();
    store.begin(home, stored, next);
    if (!draft.isEmpty()) {
      BinaryCopy.into(
          "tailrace.changes_log",
          home,
          out -> draft.forEach((table, rows) -> rows.forEach(row -> row.writeTo(out, table.id))));
    }
    ids.forEach(each -> each.save(home));
    altered.forEach(table ->
        home.run(
            "UPDATE tailrace.tracked_tables SET snapshot_from = %s, truncate_commit = %s WHERE id = %s"
                .formatted(table.snapshotFrom, table.truncateCommit, table.id)));
    home.run((head == stored.head() ? "" : "NOTIFY tailrace_streams; ") + "COMMIT");
    stored = next;
    draft.clear();
    altered.clear();
    draftBytes = 0;
  }

  private TextConnection connection() {
    if (connection == null) {
      connection = TextConnection.open(store.home.database());
    }
    return connection;
  }
}
