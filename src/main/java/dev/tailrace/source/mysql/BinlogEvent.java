package dev.tailrace.source.mysql;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Set;
import java.util.zip.CRC32;
import java.util.zip.InflaterInputStream;

/// An event of a binlog, as
/// [MariaDB](https://mariadb.com/docs/server/reference/clientserver-protocol/replication-protocol)
/// and
/// [MySQL](https://dev.mysql.com/doc/dev/mysql-server/latest/page_protocol_replication_binlog_event.html)
/// have them.
///
/// @param length without any checksum
@SuppressWarnings("ArrayRecordComponent")
record BinlogEvent(byte[] bytes, int length) {
  static final int HEADER_BYTES = 19;
  static final int CHECKSUM_BYTES = 4;

  static final int QUERY = 2;
  static final int ROTATE = 4;
  static final int FORMAT_DESCRIPTION = 15;
  static final int XID = 16;
  static final int TABLE_MAP = 19;
  static final int INCIDENT = 26;
  static final int HEARTBEAT = 27;
  static final int HEARTBEAT_V2 = 41;
  static final int MYSQL_GTID = 33;
  static final int ANONYMOUS_GTID = 34;
  static final int XA_PREPARE = 38;
  static final int PARTIAL_UPDATE = 39;
  static final int TRANSACTION_PAYLOAD = 40;
  static final int MARIADB_GTID = 162;
  static final int COMPRESSED_QUERY = 165;

  /// The first of three, for inserts, updates and deletes.
  static final int ROWS_V1 = 23;

  static final int ROWS_V2 = 30;
  static final int COMPRESSED_ROWS_V1 = 166;
  static final int COMPRESSED_ROWS_V2 = 169;

  /// Stop, a statement's variables, heartbeats, its text as a comment, lists of GTIDs, group
  /// replication's own, checkpoints and the start of encryption.
  private static final Set<Integer> NO_CHANGE =
      Set.of(3, 5, 13, 14, HEARTBEAT, 28, 29, 35, 36, 37, HEARTBEAT_V2, 160, 161, 163, 164);

  private static final int IGNORABLE_FLAG = 0x80;

  static int sizeIn(byte[] header) {
    return ByteBuffer.wrap(header).order(ByteOrder.LITTLE_ENDIAN).getInt(9);
  }

  static boolean hasValidChecksum(byte[] event) {
    var sum = new CRC32();
    sum.update(event, 0, event.length - CHECKSUM_BYTES);
    return (int) sum.getValue()
        == ByteBuffer.wrap(event)
            .order(ByteOrder.LITTLE_ENDIAN)
            .getInt(event.length - CHECKSUM_BYTES);
  }

  int type() {
    return bytes[4] & 0xff;
  }

  long seconds() {
    return new Input(bytes, 0, length).unsigned(4);
  }

  long serverId() {
    return new Input(bytes, 5, length).unsigned(4);
  }

  /// Where it ends in its file, in 32 bits, or 0 if it is in none.
  long end() {
    return new Input(bytes, 13, length).unsigned(4);
  }

  boolean changesNothing() {
    return NO_CHANGE.contains(type()) || (bytes[17] & IGNORABLE_FLAG) != 0;
  }

  /// The first type of its kind, if it has rows, or else 0.
  int rowsKind() {
    for (int first : new int[] {ROWS_V1, ROWS_V2, COMPRESSED_ROWS_V1, COMPRESSED_ROWS_V2}) {
      if (type() >= first && type() < first + 3) {
        return first;
      }
    }
    return 0;
  }

  Input body() {
    return new Input(bytes, HEADER_BYTES, length);
  }

  /// The rest of an event that MariaDB has compressed.
  static Input inflate(Input in) {
    int size = Math.toIntExact(in.bigEndian(in.unsignedByte() & 7));
    try (var stream =
        new InflaterInputStream(
            new java.io.ByteArrayInputStream(in.bytes, in.at, in.remaining()))) {
      return Input.of(stream.readNBytes(size));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
