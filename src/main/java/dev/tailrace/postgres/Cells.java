package dev.tailrace.postgres;

import dev.tailrace.change.Row;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.UUID;

/// A row's values as an array in PostgreSQL's binary form, as `array_send` gives it. Not
/// thread-safe.
public final class Cells {
  private static final int BYTEA_OID = 17;
  private static final int TEXT_OID = 25;

  private final MessageDigest sha256;

  public Cells() {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /// As a `text[]`.
  public static byte[] of(Row row, int[] columns) {
    return array(row, columns, TEXT_OID);
  }

  /// As a `bytea[]`.
  public static byte[] ofBytes(Row row, int[] columns) {
    return array(row, columns, BYTEA_OID);
  }

  /// The row that an array holds, as slices of it.
  public static Row row(byte[] array) {
    var in = ByteBuffer.wrap(array);
    int count = in.getInt(0) == 0 ? 0 : in.getInt(3 * Integer.BYTES);
    int[] cells = new int[2 * count];
    int at = 5 * Integer.BYTES;
    for (int column = 0; column < count; column++) {
      int length = in.getInt(at);
      at += Integer.BYTES;
      cells[2 * column] = length < 0 ? Row.NULL : at;
      at += Math.max(0, length);
      cells[2 * column + 1] = at;
    }
    return new Row(array, cells);
  }

  /// The same, from the text of a `bytea`.
  public static Row row(String hex) {
    return row(HexFormat.of().parseHex(hex, "\\x".length(), hex.length()));
  }

  private static byte[] array(Row row, int[] columns, int type) {
    int size = 0;
    boolean nulls = false;
    for (int column : columns) {
      size += Integer.BYTES + row.size(column);
      nulls |= !row.hasValue(column);
    }
    var out = ByteBuffer.allocate((columns.length == 0 ? 3 : 5) * Integer.BYTES + size);
    out.putInt(columns.length == 0 ? 0 : 1).putInt(nulls ? 1 : 0).putInt(type);
    if (columns.length > 0) {
      out.putInt(columns.length).putInt(1);
    }
    for (int column : columns) {
      if (row.hasValue(column)) {
        row.copyTo(column, out.putInt(row.size(column)));
      } else {
        out.putInt(-1);
      }
    }
    return out.array();
  }

  /// `tailrace.change_layout` works out the same.
  public UUID identity(byte[] cells) {
    var hash = ByteBuffer.wrap(sha256.digest(cells));
    return new UUID(hash.getLong(), hash.getLong());
  }
}
