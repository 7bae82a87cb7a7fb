package dev.tailrace.source.postgres;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Reads one table's rows from pgoutput's `TupleData`.
final class LoggedTable {

  private static final byte NULL = 'n';
  private static final byte UNCHANGED_TOAST = 'u';
  private static final byte TEXT = 't';

  final SchemaLookup.Description description;
  final TableSchema schema;
  private final int width;
  private final int logged;

  /// Partitions whose old rows hold only a key. Their changes come under this table's number and
  /// identity, with nulls in place of the other values.
  private final Set<Long> keyOnlyPartitions;

  /// @param earlier the same table before it was described again
  LoggedTable(
      Relation relation, SchemaLookup.Description description, @Nullable LoggedTable earlier) {
    this.description = description;
    this.schema = description.schema();
    this.width = schema.columns().size();
    this.logged = relation.attributes().size();
    this.keyOnlyPartitions = earlier == null ? new HashSet<>() : earlier.keyOnlyPartitions;
  }

  void notePartition(Relation partition) {
    if (partition.fullIdentity()) {
      keyOnlyPartitions.remove(partition.id());
    } else {
      keyOnlyPartitions.add(partition.id());
    }
  }

  /// @param whole whether the log claims that this is the whole row, and not only its key
  int[] readOld(ByteBuffer in, boolean whole) {
    return read(in, whole && keyOnlyPartitions.isEmpty() ? Row.NULL : Row.UNAVAILABLE, null);
  }

  /// A large value that an update left alone is not sent again, so it is taken from the old row.
  int[] readNew(ByteBuffer in, int @Nullable [] old) {
    return read(in, Row.NULL, old);
  }

  /// The values that are whole in a message that was cut short.
  int[] readStart(ByteBuffer in) {
    int[] cells = new int[2 * width];
    Arrays.fill(cells, Row.UNAVAILABLE);
    in.getShort();
    for (int at = 0; at < 2 * logged && in.remaining() > Integer.BYTES; at += 2) {
      if (in.get() == TEXT) {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
          break;
        }
        cells[at] = in.position();
        cells[at + 1] = in.position(cells[at] + length).position();
      }
    }
    return cells;
  }

  /// The old row of an update that logged none, because the key stayed the same.
  int[] keyOf(int[] row) {
    int[] cells = new int[2 * width];
    Arrays.fill(cells, Row.UNAVAILABLE);
    for (int column : schema.key()) {
      System.arraycopy(row, 2 * column, cells, 2 * column, 2);
    }
    return cells;
  }

  private int[] read(ByteBuffer in, int meaningOfNull, int @Nullable [] old) {
    if (in.getShort() != logged) {
      throw Failure.passing("A row of " + schema.name() + " does not fit the table's description.");
    }
    int[] cells = new int[2 * width];
    for (int at = 0; at < 2 * logged; at += 2) {
      byte kind = in.get();
      if (kind == TEXT) {
        int length = in.getInt();
        if (length < 0) {
          throw PgOutputDecoder.malformed("a value of negative length");
        }
        cells[at] = in.position();
        cells[at + 1] = cells[at] + length;
        in.position(cells[at + 1]);
      } else if (kind == NULL) {
        cells[at] = meaningOfNull;
      } else if (kind != UNCHANGED_TOAST) {
        throw Failure.passing(
            "A row of " + schema.name() + " has a value of unknown kind " + kind + ".");
      } else if (old != null && old[at] >= 0) {
        System.arraycopy(old, at, cells, at, 2);
      } else {
        cells[at] = Row.UNAVAILABLE;
      }
    }
    for (int at = 2 * logged; at < cells.length; at += 2) {
      cells[at] = Row.UNAVAILABLE;
    }
    return cells;
  }
}
