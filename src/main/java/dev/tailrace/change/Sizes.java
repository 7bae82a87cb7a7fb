package dev.tailrace.change;

import java.util.List;
import java.util.Locale;

/// Amounts of bytes as people read them.
public final class Sizes {
  private static final List<String> UNITS = List.of("B", "KB", "MB", "GB", "TB");

  private Sizes() {}

  public static String text(long bytes) {
    int unit =
        Math.min(UNITS.size() - 1, (63 - Long.numberOfLeadingZeros(Math.max(1, bytes))) / 10);
    return String.format(
        Locale.ROOT,
        unit == 0 ? "%.0f %s" : "%.1f %s",
        (double) bytes / (double) (1L << (10 * unit)),
        UNITS.get(unit));
  }
}
