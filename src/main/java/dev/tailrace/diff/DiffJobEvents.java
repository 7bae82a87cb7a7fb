package dev.tailrace.diff;

import dev.tailrace.change.TableSchema;
import dev.tailrace.group.GroupInlet;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/// Gathers differences into batches for a group.
final class DiffJobEvents implements Consumer<Difference> {
  /// The most that the source's log waits for, unless one row is larger.
  private static final long BATCH_BYTES = 2 << 20;

  private final GroupInlet inlet;
  private final String group;
  private final TableSchema table;
  private final List<GroupInlet.Edit> batch = new ArrayList<>();

  private long bytes;

  DiffJobEvents(GroupInlet inlet, String group, TableSchema table) {
    this.inlet = inlet;
    this.group = group;
    this.table = table;
  }

  @Override
  public void accept(Difference difference) {
    batch.add(new GroupInlet.Edit(difference.operation(), difference.before(), difference.after()));
    bytes += batch.getLast().bytes(table);
    if (bytes >= BATCH_BYTES) {
      flush();
    }
  }

  /// Returns once all events so far are durable.
  void flush() {
    if (!batch.isEmpty()) {
      inlet.send(group, table, List.copyOf(batch));
      batch.clear();
      bytes = 0;
    }
  }
}
