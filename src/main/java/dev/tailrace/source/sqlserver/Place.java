package dev.tailrace.source.sqlserver;

import dev.tailrace.source.relay.Relay;

/// A place between two transactions. An LSN is too long for a position, so transactions are
/// counted.
///
/// @param count the number of the transaction before it
/// @param lsn of the last [Commit] before it, or zero if there has been none
record Place(long count, Lsn lsn, String stamp) {
  static final Place FIRST = new Place(1, Lsn.ZERO, "-");

  /// Where counting starts.
  static Place at(Commit commit) {
    return new Place(FIRST.count, commit.lsn(), commit.stamp());
  }

  static Place parse(String bookmark) {
    String[] parts = bookmark.split(" ", 3);
    return new Place(Long.parseLong(parts[0]), new Lsn(parts[1]), parts[2]);
  }

  Place after(Commit commit) {
    return new Place(count + (commit.idle() ? 0 : 1), commit.lsn(), commit.stamp());
  }

  long tick() {
    return count * Relay.SLOTS;
  }

  String bookmark() {
    return count + " " + lsn.hex() + " " + stamp;
  }
}
