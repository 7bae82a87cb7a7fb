package dev.tailrace.stream;

import dev.tailrace.change.Row;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.UUID;

/// Writes a row's values as a `text[]` in PostgreSQL's binary form, as `array_send` gives it. Not
/// thread-safe.
final class Cells {
  private static final int TEXT_OID = 25;

  private final MessageDigest sha256;

  Cells() {
    try {
      sha256 = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  static byte[] of(Row row, int[] columns) {
    int size = 0;
    boolean nulls = false;
    for (int column : columns) {
      size += Integer.BYTES + row.size(column);
      nulls |= !row.hasValue(column);
    }
    var out = ByteBuffer.allocate((columns.length == 0 ? 3 : 5) * Integer.BYTES + size);
    out.putInt(columns.length == 0 ? 0 : 1).putInt(nulls ? 1 : 0).putInt(TEXT_OID);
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
  UUID identity(byte[] cells) {
    var hash = ByteBuffer.wrap(sha256.digest(cells));
    return new UUID(hash.getLong(), hash.getLong());
  }
}
