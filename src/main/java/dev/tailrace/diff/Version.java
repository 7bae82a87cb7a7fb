package dev.tailrace.diff;

/// Which of the two sides.
enum Version {
  OLD,
  NEW
}
