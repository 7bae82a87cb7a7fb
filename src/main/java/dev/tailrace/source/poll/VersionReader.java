package dev.tailrace.source.poll;

import dev.tailrace.change.Alarm;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.TableReader;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/// Reads snapshots from the stored versions, which unlike the polled tables have a place in the
/// log.
final class VersionReader implements TableReader {
  private final DatabaseUrl database;
  private final PollStore store;
  private final Alarm written;
  private @Nullable TextConnection connection;

  VersionReader(DatabaseUrl database, PollStore store, Alarm written) {
    this.database = database;
    this.store = store;
    this.written = written;
  }

  /// A poll's changes are in the log only once its version can be seen.
  @Override
  public Set<String> writers(long table) {
    return Set.of();
  }

  @Override
  public LongPredicate visibility() {
    long next = store.extent().map(PollStore.Extent::next).orElse(0L);
    return commit -> commit < next;
  }

  @Override
  public @Nullable Scan scan(Range range) {
    if (!(store.find(range.table()).orElse(null) instanceof PolledTable table)) {
      return null;
    }
    if (connection == null) {
      connection = TextConnection.open(store.home());
    }
    return new VersionScan(connection, database, store, table, range);
  }

  @Override
  public void mark(String text) {
    store.mark(text);
    written.ring();
  }

  /// The reader may be used again.
  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
  }
}
