package dev.tailrace.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.ValueWriter;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/// Encodes values so that the bytes are equal exactly if the values are: each has a tag, and its
/// length if it needs one. For one thread.
final class Canonical implements ValueWriter {
  private static final byte NULL = 0;
  private static final byte SCALAR = 1;
  private static final byte START_ARRAY = 2;
  private static final byte END_ARRAY = 3;
  private static final int HEADER_BYTES = 1 + Integer.BYTES;

  private ByteBuffer out = ByteBuffer.allocate(256);
  private Kind kind = Kind.TEXT;

  /// The text of one encoded value, or null if that is null or an array.
  static @Nullable String textOf(byte[] value) {
    return value[0] == SCALAR
        ? new String(value, HEADER_BYTES, value.length - HEADER_BYTES, UTF_8)
        : null;
  }

  Canonical add(Row row, Field field, Kind as) {
    if (!row.isAvailable(field.index())) {
      throw Failure.invalid(
          "The column %s holds text that is not UTF-8.\nCorrect the value, or ignore the column."
              .formatted(field.name()));
    }
    kind = as;
    row.write(field.index(), field.column().codec(), this);
    return this;
  }

  /// Returns what was added, and starts again.
  byte[] take() {
    byte[] taken = new byte[out.position()];
    out.get(0, taken).clear();
    return taken;
  }

  @Override
  public void sqlNull() {
    room(1).put(NULL);
  }

  @Override
  public void bool(boolean value) {
    scalar(Boolean.toString(value));
  }

  @Override
  public void number(byte[] ascii, int start, int end) {
    text(ascii, start, end);
  }

  @Override
  public void text(byte[] utf8, int start, int end) {
    switch (kind) {
      case TEXT, JSON -> scalar(utf8, start, end);
      case PADDED -> {
        int last = end;
        while (last > start && utf8[last - 1] == ' ') {
          last--;
        }
        scalar(utf8, start, last);
      }
      case NUMBER -> {
        if (isNatural(utf8, start, end)) {
          scalar(utf8, start, end);
        } else {
          scalar(Numbers.canonical(new String(utf8, start, end - start, UTF_8)));
        }
      }
      case TIME -> scalar(shortestTime(new String(utf8, start, end - start, UTF_8)));
    }
  }

  @Override
  public void binary(byte[] value) {
    scalar(value, 0, value.length);
  }

  @Override
  public void json(byte[] utf8, int start, int end) {
    if (kind == Kind.JSON) {
      scalar(JsonMeaning.of(new String(utf8, start, end - start, UTF_8)));
    } else {
      scalar(utf8, start, end);
    }
  }

  @Override
  public void jsonNull() {
    scalar("null");
  }

  @Override
  public void startArray() {
    room(1).put(START_ARRAY);
  }

  @Override
  public void endArray() {
    room(1).put(END_ARRAY);
  }

  /// Most keys are such, and have only one spelling.
  private static boolean isNatural(byte[] text, int start, int end) {
    for (int at = start; at < end; at++) {
      if (text[at] < (at == start ? '1' : '0') || text[at] > '9') {
        return false;
      }
    }
    return true;
  }

  private static String shortestTime(String iso) {
    int end = iso.endsWith("Z") ? iso.length() - 1 : iso.length();
    int point = iso.indexOf('.');
    while (point >= 0 && end > point && (iso.charAt(end - 1) == '0' || end - 1 == point)) {
      end--;
    }
    String time = iso.substring(0, end).replace(' ', 'T');
    return time.endsWith("T00:00:00") ? time.substring(0, time.indexOf('T')) : time;
  }

  private void scalar(String text) {
    binary(text.getBytes(UTF_8));
  }

  private void scalar(byte[] bytes, int start, int end) {
    room(HEADER_BYTES + end - start).put(SCALAR).putInt(end - start).put(bytes, start, end - start);
  }

  private ByteBuffer room(int bytes) {
    if (out.remaining() < bytes) {
      out = ByteBuffer.allocate(2 * out.position() + bytes).put(out.flip());
    }
    return out;
  }
}
