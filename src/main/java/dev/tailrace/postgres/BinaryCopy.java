package dev.tailrace.postgres;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Rows in [COPY's binary format](https://www.postgresql.org/docs/18/sql-copy.html), handed on a
/// piece at a time.
public final class BinaryCopy {
  private static final byte[] SIGNATURE = "PGCOPY\n\377\r\n\0".getBytes(ISO_8859_1);
  private static final int PIECE_BYTES = 64 * 1024;
  private static final long MICROS_TO_2000 = 946_684_800_000_000L;

  private final Consumer<ByteBuffer> sink;
  private ByteBuffer out = ByteBuffer.allocate(1024);

  private BinaryCopy(Consumer<ByteBuffer> sink) {
    this.sink = sink;
  }

  public static void into(String table, TextConnection connection, Consumer<BinaryCopy> rows) {
    connection.copy(
        "COPY " + table + " FROM STDIN (FORMAT binary)",
        sink -> {
          var copy = new BinaryCopy(sink);
          copy.out.put(SIGNATURE).putLong(0);
          rows.accept(copy);
          copy.row(-1);
          sink.accept(copy.out.flip());
        });
  }

  public BinaryCopy row(int fields) {
    room(Short.BYTES).putShort((short) fields);
    return this;
  }

  public BinaryCopy int4(int value) {
    field(Integer.BYTES).putInt(value);
    return this;
  }

  public BinaryCopy int8(long value) {
    field(Long.BYTES).putLong(value);
    return this;
  }

  public BinaryCopy instant(long microsSince1970) {
    return int8(microsSince1970 - MICROS_TO_2000);
  }

  public BinaryCopy bool(boolean value) {
    field(1).put((byte) (value ? 1 : 0));
    return this;
  }

  public BinaryCopy uuid(UUID value) {
    field(2 * Long.BYTES)
        .putLong(value.getMostSignificantBits())
        .putLong(value.getLeastSignificantBits());
    return this;
  }

  public BinaryCopy raw(byte @Nullable [] value) {
    if (value == null) {
      room(Integer.BYTES).putInt(-1);
    } else {
      field(value.length).put(value);
    }
    return this;
  }

  private ByteBuffer field(int size) {
    return room(Integer.BYTES + size).putInt(size);
  }

  private ByteBuffer room(int size) {
    if (out.remaining() < size) {
      sink.accept(out.flip());
      out = ByteBuffer.allocate(Math.max(PIECE_BYTES, size));
    }
    return out;
  }
}
