package dev.tailrace.source.mysql;

/// Where to read on from, and the binlog file that was being read there.
///
/// @param fileNumber see [FileOffset#number], of the file's start
/// @param fileSeconds when that file was begun, or 0 if none has been read
record Bookmark(Place place, long serverId, long fileNumber, long fileSeconds) {
  static Bookmark parse(String text) {
    String[] parts = text.split(" ", 4);
    return new Bookmark(
        Place.parse(parts[3]),
        Long.parseLong(parts[0]),
        Long.parseLong(parts[1]),
        Long.parseLong(parts[2]));
  }

  /// Whether the binlog has been begun anew since, so that its places may mean other transactions.
  boolean isUndoneBy(Bookmark now) {
    if (fileSeconds == 0) {
      return false;
    }
    return serverId == now.serverId
        ? now.fileNumber <= fileNumber && now.fileSeconds > fileSeconds
        : place instanceof FileOffset;
  }

  String text() {
    return serverId + " " + fileNumber + " " + fileSeconds + " " + place.text();
  }
}
