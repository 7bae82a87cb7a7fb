package dev.tailrace.diff;

/// A column that both sides have.
///
/// @param alike whether the same bytes are the same value on both sides
record Pair(Field old, Field now, Kind kind, boolean alike) {
  Field in(Version version) {
    return version == Version.OLD ? old : now;
  }
}
