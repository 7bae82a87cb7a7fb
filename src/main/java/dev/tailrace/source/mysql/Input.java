package dev.tailrace.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Objects;

/// A place in some bytes of the binlog. Numbers are little-endian unless they say otherwise.
final class Input {
  final byte[] bytes;
  int at;
  private final int end;

  Input(byte[] bytes, int at, int end) {
    this.bytes = bytes;
    this.at = at;
    this.end = end;
  }

  static Input of(byte[] bytes) {
    return new Input(bytes, 0, bytes.length);
  }

  int remaining() {
    return end - at;
  }

  /// Passes some bytes, and returns where they start.
  int take(int count) {
    Objects.checkFromIndexSize(at, count, end);
    at += count;
    return at - count;
  }

  Input slice(int count) {
    return new Input(bytes, take(count), at);
  }

  byte[] copy(int count) {
    return Arrays.copyOfRange(bytes, take(count), at);
  }

  String text(int count) {
    return new String(bytes, take(count), count, UTF_8);
  }

  int unsignedByte() {
    return bytes[take(1)] & 0xff;
  }

  long unsigned(int count) {
    int start = take(count);
    long value = 0;
    for (int i = count - 1; i >= 0; i--) {
      value = value << 8 | (bytes[start + i] & 0xff);
    }
    return value;
  }

  long bigEndian(int count) {
    int start = take(count);
    long value = 0;
    for (int i = 0; i < count; i++) {
      value = value << 8 | (bytes[start + i] & 0xff);
    }
    return value;
  }

  /// A number whose first byte says how long it is.
  int packed() {
    int first = unsignedByte();
    return first < 251 ? first : (int) unsigned(first == 252 ? 2 : first == 253 ? 3 : 8);
  }
}
