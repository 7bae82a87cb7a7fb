package dev.tailrace.source.mysql;

import org.jspecify.annotations.Nullable;

/// For a server with no GTIDs. It means nothing on any other.
record FileOffset(String file, long offset) implements Place {
  /// After the four bytes that mark a file as a binlog.
  static final int FIRST_EVENT = 4;

  /// A file is rotated at 1 GB, so no transaction starts further in. One may end there.
  static final long MAX_OFFSET = (1L << 31) - 64;

  /// No transaction is under 33 bytes, which leaves [Relay#SLOTS] between two.
  private static final int SLOT_BITS = 12;

  /// Rises along the binlog.
  long number() {
    return Long.parseLong(file, file.lastIndexOf('.') + 1, file.length(), 10) << 31
        | Math.min(offset, MAX_OFFSET);
  }

  @Override
  public long tick() {
    return number() << SLOT_BITS;
  }

  @Override
  public boolean covers(Place other) {
    return tick() >= other.tick();
  }

  @Override
  public Place after(@Nullable String gtid, FileOffset end) {
    return end;
  }

  @Override
  public String text() {
    return "file " + file + ":" + offset;
  }
}
