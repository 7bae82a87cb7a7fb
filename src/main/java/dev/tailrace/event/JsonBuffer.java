package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

/// A growing buffer that JSON is copied into from slices of UTF-8, with no `String` in between.
/// [Avro] writes into it too.
final class JsonBuffer {

  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);
  private static final byte[] UPPER_HEX = "0123456789ABCDEF".getBytes(US_ASCII);
  private static final byte[] TRUE = "true".getBytes(US_ASCII);
  private static final byte[] FALSE = "false".getBytes(US_ASCII);
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;

  private byte[] bytes = new byte[1024];
  private int size;

  /// Text as it is written inside `depth` JSON strings.
  static byte[] nested(String text, int depth) {
    return new JsonBuffer().move(new JsonBuffer().raw(text), depth).take();
  }

  JsonBuffer raw(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
    return this;
  }

  JsonBuffer raw(byte[] json) {
    return raw(json, 0, json.length);
  }

  JsonBuffer raw(byte[] json, int start, int end) {
    reserve(end - start);
    System.arraycopy(json, start, bytes, size, end - start);
    size += end - start;
    return this;
  }

  JsonBuffer raw(String json) {
    return raw(json.getBytes(UTF_8));
  }

  JsonBuffer string(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    return string(utf8, 0, utf8.length);
  }

  JsonBuffer string(byte[] utf8, int start, int end) {
    return raw('"').escaped(utf8, start, end, 1).raw('"');
  }

  /// Empties another buffer into this one, escaped as text inside `depth` JSON strings, each in the
  /// next. At depth 0 it is a plain copy.
  JsonBuffer move(JsonBuffer from, int depth) {
    int end = from.size;
    from.size = 0;
    return depth == 0 ? raw(from.bytes, 0, end) : escaped(from.bytes, 0, end, depth);
  }

  private JsonBuffer escaped(byte[] text, int start, int end, int depth) {
    int copied = start;
    for (int at = nextEscape(text, start, end); at < end; at = nextEscape(text, copied, end)) {
      raw(text, copied, at).escape(text[at], depth);
      copied = at + 1;
    }
    return raw(text, copied, end);
  }

  /// Where the next control character, quote or backslash is, or at least `end`. It looks at eight
  /// bytes at once: subtracting from a byte that is too small sets its top bit.
  private static int nextEscape(byte[] text, int start, int end) {
    int at = start;
    for (; at < end && at <= text.length - Long.BYTES; at += Long.BYTES) {
      long word = (long) WORDS.get(text, at);
      long found =
          ((word - ONES * ' ') | ((word ^ (ONES * '"')) - ONES) | ((word ^ (ONES * '\\')) - ONES))
              & ~word
              & (ONES << 7);
      if (found != 0) {
        return at + Long.numberOfTrailingZeros(found) / Byte.SIZE;
      }
    }
    while (at < end && (text[at] & 0xff) >= ' ' && text[at] != '"' && text[at] != '\\') {
      at++;
    }
    return at;
  }

  JsonBuffer bool(boolean value) {
    return raw(value ? TRUE : FALSE);
  }

  /// Copies a document onto one line. Valid JSON has a line break only between its tokens.
  JsonBuffer document(byte[] json, int start, int end) {
    int first = size;
    raw(json, start, end);
    for (int at = first; at < size; at++) {
      if (bytes[at] == '\n' || bytes[at] == '\r') {
        bytes[at] = ' ';
      }
    }
    return this;
  }

  /// Writes a number that is not negative, with zeros in front up to `width` digits.
  JsonBuffer decimal(long value, int width) {
    int digits = 1;
    for (long rest = value / 10; rest > 0; rest /= 10) {
      digits++;
    }
    digits = Math.max(digits, width);
    reserve(digits);
    long rest = value;
    for (int at = size + digits - 1; at >= size; at--) {
      bytes[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    size += digits;
    return this;
  }

  JsonBuffer hex(long value, int digits) {
    return hex(value, digits, HEX);
  }

  JsonBuffer upperHex(long value, int digits) {
    return hex(value, digits, UPPER_HEX);
  }

  private JsonBuffer hex(long value, int digits, byte[] alphabet) {
    reserve(digits);
    for (int shift = 4 * (digits - 1); shift >= 0; shift -= 4) {
      bytes[size++] = alphabet[(int) (value >>> shift) & 0xf];
    }
    return this;
  }

  /// Writes a comma unless a list or an object has just been opened.
  JsonBuffer separator() {
    return bytes[size - 1] == '[' || bytes[size - 1] == '{' ? this : raw(',');
  }

  /// Takes back what was written after that.
  void cutTo(int earlier) {
    size = earlier;
  }

  int size() {
    return size;
  }

  /// Returns what was written, and starts again.
  byte[] take() {
    byte[] written = Arrays.copyOf(bytes, size);
    size = 0;
    return written;
  }

  /// Each further string doubles the backslashes, and gives a quote or a backslash one more.
  private void escape(byte character, int depth) {
    int backslashes = character >= ' ' ? (1 << depth) - 1 : 1 << (depth - 1);
    for (int written = 0; written < backslashes; written++) {
      raw('\\');
    }
    switch (character) {
      case '"', '\\' -> raw((char) character);
      case '\n' -> raw('n');
      case '\r' -> raw('r');
      case '\t' -> raw('t');
      default -> raw('u').hex(character, 4);
    }
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      grow(more);
    }
  }

  private void grow(int more) {
    bytes = Arrays.copyOf(bytes, Math.addExact(size, more) + bytes.length / 2);
  }
}
