package dev.tailrace.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A row's values as slices of the bytes that the source read. Only a column's [ValueCodec] knows
/// what they mean.
public final class Row {

  /// In place of a cell's start: SQL's null.
  public static final int NULL = -1;

  /// In place of a cell's start: the log does not hold this value.
  public static final int UNAVAILABLE = -2;

  /// In place of a cell's start: the group's options leave this value out, which needs no mention.
  public static final int OMITTED = -3;

  private final byte[] bytes;
  private final int[] cells;
  private final int cutFrom;

  /// Takes over both arrays. `cells` holds each column's start and end in `bytes`.
  public Row(byte[] bytes, int[] cells) {
    this(bytes, cells, 0);
  }

  /// @param cutFrom see [#cutFrom]
  public Row(byte[] bytes, int[] cells, int cutFrom) {
    this.bytes = bytes;
    this.cells = cells;
    this.cutFrom = cutFrom;
  }

  /// A row whose values are texts in UTF-8.
  public static Row of(List<@Nullable String> values) {
    var bytes = new ByteArrayOutputStream();
    int[] cells = new int[2 * values.size()];
    for (int column = 0; column < values.size(); column++) {
      cells[2 * column] = NULL;
      if (values.get(column) instanceof String value) {
        cells[2 * column] = bytes.size();
        bytes.writeBytes(value.getBytes(UTF_8));
        cells[2 * column + 1] = bytes.size();
      }
    }
    return new Row(bytes.toByteArray(), cells);
  }

  /// The size of a change that was too large to hold, of which this is only the start, or 0. Such a
  /// row must never be sent.
  public int cutFrom() {
    return cutFrom;
  }

  /// What the source sent for a column, which is empty if it has no value.
  public byte[] bytesOf(int column) {
    return hasValue(column)
        ? Arrays.copyOfRange(bytes, cells[2 * column], cells[2 * column + 1])
        : new byte[0];
  }

  /// Copies what the source sent for a column that has a value.
  public void copyTo(int column, ByteBuffer out) {
    out.put(bytes, cells[2 * column], size(column));
  }

  /// Equal for two rows that have the same values, or lack the same, in these columns.
  public List<?> valuesOf(List<Integer> columns) {
    return columns.stream()
        .<Object>map(column ->
            hasValue(column)
                ? ByteBuffer.wrap(bytes, cells[2 * column], size(column))
                : cells[2 * column])
        .toList();
  }

  /// A copy in bytes of its own, with another row's values in place of those that are unavailable.
  public Row filledFrom(Row other) {
    int[] all = IntStream.range(0, cells.length / 2).toArray();
    byte[] @Nullable [] filled = new byte[all.length][];
    for (int column : all) {
      if (!isAvailable(column) && other.hasValue(column)) {
        filled[column] = other.bytesOf(column);
      }
    }
    return copy(all, filled);
  }

  /// The same row, with each value that is not UTF-8 unavailable.
  public Row withoutInvalidText() {
    int[] valid = cells.clone();
    for (int column = 0; 2 * column < cells.length; column++) {
      if (hasValue(column)
          && !ByteBufUtil.isText(
              Unpooled.wrappedBuffer(bytes), cells[2 * column], size(column), UTF_8)) {
        valid[2 * column] = UNAVAILABLE;
      }
    }
    return new Row(bytes, valid, cutFrom);
  }

  /// How many bytes the source sent for all its values.
  public long size() {
    return IntStream.range(0, cells.length / 2).mapToLong(this::size).sum();
  }

  public boolean isAvailable(int column) {
    return cells[2 * column] != UNAVAILABLE;
  }

  public boolean isOmitted(int column) {
    return cells[2 * column] == OMITTED;
  }

  /// Whether the column has a value here, other than SQL's null.
  public boolean hasValue(int column) {
    return cells[2 * column] >= 0;
  }

  /// How many bytes the source sent for the column.
  public int size(int column) {
    return hasValue(column) ? cells[2 * column + 1] - cells[2 * column] : 0;
  }

  /// Writes a value that is available and not omitted.
  public void write(int column, ValueCodec codec, ValueWriter out) {
    int start = cells[2 * column];
    if (start < 0) {
      out.sqlNull();
    } else {
      codec.write(bytes, start, cells[2 * column + 1], out);
    }
  }

  /// Whether both rows are known to hold different values in the column.
  public boolean differs(int column, Row other) {
    return differs(column, other, column);
  }

  private boolean differs(int column, Row other, int otherColumn) {
    int start = cells[2 * column];
    int otherStart = other.cells[2 * otherColumn];
    if (start < NULL || otherStart < NULL) {
      return false;
    }
    if (start == NULL || otherStart == NULL) {
      return start != otherStart;
    }
    return !Arrays.equals(
        bytes,
        start,
        cells[2 * column + 1],
        other.bytes,
        otherStart,
        other.cells[2 * otherColumn + 1]);
  }

  /// Whether both rows are known to hold the same value in the column.
  public boolean agrees(int column, Row other) {
    return agrees(column, other, column);
  }

  public boolean agrees(int column, Row other, int otherColumn) {
    return cells[2 * column] >= NULL
        && other.cells[2 * otherColumn] >= NULL
        && !differs(column, other, otherColumn);
  }

  /// The same row with some columns [#OMITTED]. It shares this row's bytes.
  public Row omitting(IntPredicate unwanted) {
    int[] kept = cells.clone();
    for (int column = 0; 2 * column < kept.length; column++) {
      if (unwanted.test(column)) {
        kept[2 * column] = OMITTED;
      }
    }
    return new Row(bytes, kept, cutFrom);
  }

  /// Some of the columns, in bytes of their own, so that the copy holds no trace of the others.
  ///
  /// @param replacements for each of `columns`, the bytes to put in its place, or null to keep it
  public Row copy(int[] columns, byte[] @Nullable [] replacements) {
    int total = 0;
    for (int i = 0; i < columns.length; i++) {
      total += replacements[i] instanceof byte[] value ? value.length : size(columns[i]);
    }
    var copied = ByteBuffer.allocate(total);
    int[] slices = new int[2 * columns.length];
    for (int i = 0; i < columns.length; i++) {
      int start = cells[2 * columns[i]];
      slices[2 * i] = copied.position();
      if (replacements[i] instanceof byte[] value) {
        copied.put(value);
      } else if (start >= 0) {
        copied.put(bytes, start, size(columns[i]));
      } else {
        slices[2 * i] = start;
      }
      slices[2 * i + 1] = copied.position();
    }
    return new Row(copied.array(), slices, cutFrom);
  }
}
