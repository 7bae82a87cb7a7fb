package dev.tailrace.source.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tailrace.change.Failure;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.change.ValueWriter;
import java.util.Arrays;

/// Reads an [array's text](https://www.postgresql.org/docs/18/arrays.html#ARRAYS-IO). An array that
/// JSON's arrays cannot tell from another one stays text: one that does not start at 1, and one of
/// JSON documents that has several dimensions or holds the document `null`.
final class ArrayCodec implements ValueCodec {

  private static final byte[] NULL = "NULL".getBytes(US_ASCII);

  /// PostgreSQL's own limit.
  private static final int MAX_DIMENSIONS = 6;

  private final ValueCodec element;
  private final byte delimiter;
  private final boolean ofJson;

  ArrayCodec(ValueCodec element, byte delimiter, boolean ofJson) {
    this.element = element;
    this.delimiter = delimiter;
    this.ofJson = ofJson;
  }

  @Override
  public void write(byte[] bytes, int start, int end, ValueWriter out) {
    if (end - start < 2 || bytes[start] != '{' || (ofJson && isAmbiguous(bytes, start, end))) {
      out.text(bytes, start, end);
      return;
    }
    int at = start;
    int depth = 0;
    do {
      if (at == end) {
        throw malformed();
      } else if (bytes[at] == '{') {
        if (++depth > MAX_DIMENSIONS) {
          throw malformed();
        }
        out.startArray();
        at++;
      } else if (bytes[at] == '}') {
        depth--;
        out.endArray();
        at++;
      } else if (bytes[at] == delimiter) {
        at++;
      } else {
        int next = endOfElement(bytes, at, end);
        writeElement(bytes, at, next, out);
        at = next;
      }
    } while (depth > 0);
    if (at != end) {
      throw malformed();
    }
  }

  private void writeElement(byte[] bytes, int start, int end, ValueWriter out) {
    if (bytes[start] == '"') {
      byte[] text = new byte[end - start];
      int length = 0;
      for (int at = start + 1; at < end - 1; at++) {
        text[length++] = bytes[bytes[at] == '\\' ? ++at : at];
      }
      element.write(text, 0, length, out);
    } else if (bytes[start] == 'N' && Arrays.equals(bytes, start, end, NULL, 0, NULL.length)) {
      out.sqlNull();
    } else {
      element.write(bytes, start, end, out);
    }
  }

  /// The array's last brace, at least, comes after an element.
  private int endOfElement(byte[] bytes, int start, int end) {
    int at = start + 1;
    if (bytes[start] == '"') {
      while (at < end && bytes[at] != '"') {
        at += bytes[at] == '\\' ? 2 : 1;
      }
      at++;
    } else {
      while (at < end && bytes[at] != delimiter && bytes[at] != '}') {
        at++;
      }
    }
    if (at >= end) {
      throw malformed();
    }
    return at;
  }

  private static Failure malformed() {
    return Failure.refused(
        "An array is not in PostgreSQL's form, or has more than its 6 dimensions.\nExclude its column from the group.");
  }

  private boolean isAmbiguous(byte[] bytes, int start, int end) {
    if (bytes[start + 1] == '{') {
      return true;
    }
    for (int at = start + 1; at < end - 1; at = endOfElement(bytes, at, end) + 1) {
      // PostgreSQL quotes an element that spells null in any letter case.
      if (bytes[at] == '"' && PostgresCodecs.isJsonNull(bytes, at + 1, end)) {
        return true;
      }
    }
    return false;
  }
}
