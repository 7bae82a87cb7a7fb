package dev.tailrace.source.relay;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Row;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/// Rows' cells as they are written, one after another. Not thread-safe.
public final class RowText {
  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);

  private byte[] bytes = new byte[256];
  private int length;

  /// A row from what a query gave for these columns.
  public static Row row(List<Dialect.Selected> columns, IntFunction<@Nullable Object> values) {
    var out = new RowText();
    int[] cells = new int[2 * columns.size()];
    for (int at = 0; at < columns.size(); at++) {
      if (!(values.apply(at) instanceof Object value)) {
        cells[2 * at] = Row.NULL;
      } else if (columns.get(at).cell().apply(value) instanceof byte[] cell) {
        cells[2 * at] = out.length;
        cells[2 * at + 1] = out.add(cell, 0, cell.length).length;
      } else {
        cells[2 * at] = Row.UNAVAILABLE;
      }
    }
    return new Row(out.take(), cells);
  }

  public int length() {
    return length;
  }

  /// Returns what has been written, and starts again.
  public byte[] take() {
    byte[] taken = Arrays.copyOf(bytes, length);
    length = 0;
    bytes = bytes.length > 1 << 20 ? new byte[256] : bytes;
    return taken;
  }

  public RowText add(char ascii) {
    room(1);
    bytes[length++] = (byte) ascii;
    return this;
  }

  public RowText add(byte[] source, int start, int count) {
    room(count);
    System.arraycopy(source, start, bytes, length, count);
    length += count;
    return this;
  }

  public RowText add(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return add(utf8, 0, utf8.length);
  }

  /// With zeros in front, up to `width` digits.
  public RowText number(long value, int width) {
    if (value < 0) {
      return add(Long.toString(value));
    }
    int digits = 1;
    for (long rest = value; rest > 9; rest /= 10) {
      digits++;
    }
    int count = Math.max(digits, width);
    room(count);
    long rest = value;
    for (int at = length + count - 1; at >= length; at--, rest /= 10) {
      bytes[at] = (byte) ('0' + rest % 10);
    }
    length += count;
    return this;
  }

  /// A fraction of a second of so many digits, without the zeros at its end.
  public RowText fraction(long value, int digits) {
    if (value > 0) {
      add('.').number(value, digits);
      while (bytes[length - 1] == '0') {
        length--;
      }
    }
    return this;
  }

  /// See [dev.tailrace.source.PortableType#BYTES].
  public RowText hex(byte[] source, int start, int count) {
    add('\\').add('x').room(2 * count);
    for (int at = start; at < start + count; at++) {
      bytes[length++] = HEX[source[at] >> 4 & 15];
      bytes[length++] = HEX[source[at] & 15];
    }
    return this;
  }

  private void room(int more) {
    if (length + more > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(length + more + 256, length + length / 2));
    }
  }
}
