package dev.tailrace.stream;

import static java.util.Objects.requireNonNull;

import dev.tailrace.postgres.BinaryCopy;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// A change on its way into `tailrace.changes_log`.
final class ChangeRow {
  /// About what PostgreSQL adds to a row's images, with its index entry.
  private static final int OVERHEAD_BYTES = 100;

  /// A row's cells, and the hash of those by which it is known.
  @SuppressWarnings("ArrayRecordComponent")
  record Image(byte[] cells, UUID identity) {}

  final long seq;
  final boolean scanned;
  final @Nullable Image before;
  final @Nullable Image after;
  private final long commitMicros;
  @Nullable UUID rowId;

  ChangeRow(
      long seq, long commitMicros, boolean scanned, @Nullable Image before, @Nullable Image after) {
    this.seq = seq;
    this.commitMicros = commitMicros;
    this.scanned = scanned;
    this.before = before;
    this.after = after;
  }

  int bytes() {
    return OVERHEAD_BYTES
        + (before == null ? 0 : before.cells().length)
        + (after == null ? 0 : after.cells().length);
  }

  void writeTo(BinaryCopy out, int tracked) {
    out.row(8)
        .int8(seq)
        .instant(commitMicros)
        .int4(tracked)
        .int4(bytes())
        .uuid(requireNonNull(rowId))
        .bool(scanned)
        .raw(before == null ? null : before.cells())
        .raw(after == null ? null : after.cells());
  }
}
