package dev.tailrace.source.sqlserver;

import dev.tailrace.change.Row;
import java.util.Comparator;

/// A row of `cdc.<capture instance>_CT`.
///
/// @param command `__$command_id`, which orders the operations of a transaction
/// @param mask a bit for each column that changed, from the lowest of the last byte
@SuppressWarnings("ArrayRecordComponent") // Rows are ordered, and never compared for equality.
record ChangeRow(Lsn commit, int command, Lsn sequence, int operation, byte[] mask, Row values) {
  static final int DELETE = 1;
  static final int INSERT = 2;
  static final int BEFORE_UPDATE = 3;
  static final int AFTER_UPDATE = 4;

  /// That of a change table's clustered index. `__$seqval` alone misorders an update that runs as
  /// deletes and inserts.
  static final Comparator<ChangeRow> ORDER =
      Comparator.comparing(ChangeRow::commit)
          .thenComparingInt(ChangeRow::command)
          .thenComparing(ChangeRow::sequence)
          .thenComparingInt(ChangeRow::operation);

  /// A column that the mask is too short for counts as changed.
  boolean changed(int column) {
    int at = mask.length - 1 - column / 8;
    return at < 0 || (mask[at] >> (column % 8) & 1) == 1;
  }
}
