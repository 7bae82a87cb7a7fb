package dev.tailrace.bench;

import java.util.ArrayList;
import java.util.List;

/// Durations in nanoseconds, and their percentiles.
final class Timings {
  private final List<Long> nanos = new ArrayList<>();

  void add(long duration) {
    nanos.add(duration);
  }

  double millisAt(int percentile) {
    return nanos.stream().sorted().toList().get(nanos.size() * percentile / 100) / 1e6;
  }

  /// The median and the 99th percentile, as two cells of a table.
  String cells() {
    return "%.3f | %.3f".formatted(millisAt(50), millisAt(99));
  }
}
