package dev.tailrace.stream;

import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A table whose changes are kept for its streams, as `tailrace.tracked_tables` has it. What
/// changes belongs to its feed's thread.
final class Tracked {
  final int id;
  final long tableId;
  final TableName name;
  final Layout layout;
  final int layoutVersion;
  final long sinceCommit;
  final int[] columns;
  final int[] key;
  long snapshotFrom;
  long truncateCommit;

  /// The last schema that was found to fit the layout.
  @Nullable TableSchema fitting;

  Tracked(io.vertx.mutiny.sqlclient.Row stored) {
    this.id = stored.getInteger("id");
    this.tableId = stored.getLong("table_id");
    this.name = new TableName(stored.getString("schema_name"), stored.getString("table_name"));
    this.layout = Layout.read(stored.getJsonObject("layout"));
    this.layoutVersion = stored.getInteger("layout_version");
    this.sinceCommit = stored.getLong("since_commit");
    this.snapshotFrom = stored.getLong("snapshot_from");
    this.truncateCommit = stored.getLong("truncate_commit");
    this.columns = IntStream.range(0, layout.columns().size()).toArray();
    this.key = layout.key().stream().mapToInt(Integer::intValue).toArray();
  }

  boolean isKeyed() {
    return key.length > 0;
  }
}
