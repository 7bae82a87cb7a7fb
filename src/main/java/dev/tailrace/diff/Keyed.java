package dev.tailrace.diff;

import dev.tailrace.change.Row;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/// A row with the bytes that it is sorted by, in one array: the key's length, the key, and each
/// value after its length.
final class Keyed {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);

  private Keyed() {}

  static byte[] pack(byte[] key, Row row, int width) {
    int size = Integer.BYTES * (1 + width) + key.length;
    for (int column = 0; column < width; column++) {
      size += row.size(column);
    }
    byte[] packed = new byte[size];
    ByteBuffer out = ByteBuffer.wrap(packed).putInt(key.length).put(key);
    for (int column = 0; column < width; column++) {
      if (row.hasValue(column)) {
        row.copyTo(column, out.putInt(row.size(column)));
      } else {
        out.putInt(row.isAvailable(column) ? Row.NULL : Row.UNAVAILABLE);
      }
    }
    return packed;
  }

  static Row row(byte[] packed, int width) {
    int[] cells = new int[2 * width];
    int at = endOfKey(packed);
    for (int column = 0; column < width; column++) {
      int size = (int) INTS.get(packed, at);
      at += Integer.BYTES;
      cells[2 * column] = size < 0 ? size : at;
      at += Math.max(0, size);
      cells[2 * column + 1] = at;
    }
    return new Row(packed, cells);
  }

  /// By bytes, so that no collation has a say.
  static int compare(byte[] one, byte[] other) {
    return Arrays.compareUnsigned(
        one, Integer.BYTES, endOfKey(one), other, Integer.BYTES, endOfKey(other));
  }

  private static int endOfKey(byte[] packed) {
    return Integer.BYTES + (int) INTS.get(packed, 0);
  }
}
