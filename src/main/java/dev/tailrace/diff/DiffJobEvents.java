package dev.tailrace.diff;

/// Gathers differences into batches for a group.
final class DiffJobEvents implements Consumer<Difference> {
  /// The most that the source's log waits for, unless one row is larger.
  private static final long BATCH_BYTES = 2 << 20;

  private final GroupInlet inlet;
  private final String group;
  private final TableSchema table;
  private final List<GroupInlet.Edit> batch = new ArrayList<>();
  private final int[] columns;
  private long bytes;

  DiffJobEvents(GroupInlet inlet, String group, TableSchema table) {
    this.inlet = inlet;
    this.group = group;
    this.table = table;
    this.columns = IntStream.range(0, table.columns().size()).toArray();
  }

  @Override
  public void accept(Difference difference) {
    batch.add(new GroupInlet.Edit(difference.operation(), detached(difference.before()), detached(difference.after())));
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

  /// A row may be a slice of a whole read, which it would keep in memory.
  private @Nullable Row detached(@Nullable Row row) {
    return row == null ? null : row.copy(columns, new byte[columns.length][]);
  }
}
