package dev.tailrace.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/// Whole [protocol messages](https://www.postgresql.org/docs/18/protocol-message-formats.html), one
/// after another: a type byte, a length that counts itself, and a body.
public final class Frames {

  public static final int HEADER_BYTES = 5;

  private final byte[] bytes;
  private final int length;
  private final int cutFrom;

  public Frames(byte[] bytes, int length, int cutFrom) {
    this.cutFrom = cutFrom;
    this.bytes = bytes;
    this.length = length;
  }

  /// What [#open] reads, at the same offsets. Rows point into it.
  public byte[] bytes() {
    return bytes;
  }

  /// The messages, from the first.
  public ByteBuffer open() {
    return ByteBuffer.wrap(bytes, 0, length);
  }

  /// The size of a message of which this is only the start, or 0.
  public int cutFrom() {
    return cutFrom;
  }

  public int length() {
    return length;
  }

  /// The size of the message that starts at `at`, with its header.
  public static int sizeAt(ByteBuffer in, int at) {
    return 1 + in.getInt(at + 1);
  }

  public static String readString(ByteBuffer in) {
    int length = 0;
    // One in a message that was cut short may have no end.
    while (length < in.remaining() - 1 && in.get(in.position() + length) != 0) {
      length++;
    }
    byte[] text = new byte[length];
    in.get(text).get();
    return new String(text, UTF_8);
  }
}
