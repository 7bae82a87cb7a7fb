package dev.tailrace.event;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.Arrays;

/// Reads the native forms of dates and times as counts since 1970 or since midnight, with no object
/// in between.
final class IsoTimes {
  static final long SECOND = 1_000_000_000;
  static final long DAY = 86_400 * SECOND;
  static final long MILLISECOND = 1_000_000;
  static final long MICROSECOND = 1000;

  /// A date that is infinite, zero or in no calendar.
  static final long NONE = Long.MIN_VALUE;

  private IsoTimes() {}

  /// @param unit in nanoseconds, or [#DAY]
  static FieldType.Conversion sinceEpoch(long unit) {
    return (text, start, end, out) -> {
      long value = sinceEpoch(text, start, end, unit);
      return value != NONE && out.whole(value);
    };
  }

  static FieldType.Conversion sinceMidnight(long unit) {
    return (text, start, end, out) -> out.whole(clock(text, start, end) / unit);
  }

  static long sinceEpoch(byte[] text, int start, int end, long unit) {
    if (text[end - 1] == 'y') {
      return NONE;
    }
    int dash = start + 4;
    while (text[dash] != '-') {
      dash++;
    }
    boolean signed = text[start] < '0';
    try {
      long days =
          LocalDate.of(
                  digits(text, signed ? start + 1 : start, dash) * (text[start] == '-' ? -1 : 1),
                  digits(text, dash + 1, dash + 3),
                  digits(text, dash + 4, dash + 6))
              .toEpochDay();
      return Math.addExact(
          Math.multiplyExact(days, DAY / unit),
          end > dash + 6 ? clock(text, dash + 7, end) / unit : 0);
    } catch (DateTimeException | ArithmeticException _) {
      return NONE;
    }
  }

  /// Nanoseconds of `-838:59:59.5`, up to any zone.
  static long clock(byte[] text, int start, int end) {
    boolean negative = text[start] == '-';
    int colon = start + 2;
    while (text[colon] != ':') {
      colon++;
    }
    long nanos =
        ((digits(text, negative ? start + 1 : start, colon) * 60L
                        + digits(text, colon + 1, colon + 3))
                    * 60
                + digits(text, colon + 4, colon + 6))
            * SECOND;
    if (colon + 6 < end && text[colon + 6] == '.') {
      long place = SECOND / 10;
      for (int at = colon + 7; at < end && text[at] >= '0' && text[at] <= '9'; at++, place /= 10) {
        nanos += place * (text[at] - '0');
      }
    }
    return negative ? -nanos : nanos;
  }

  /// An instant with at least so many digits after its seconds.
  static boolean padded(byte[] text, int start, int end, int digits, Sink out) {
    if (text[end - 1] != 'Z') {
      return out.text(text, start, end);
    }
    if (text[start + 5] == '0' && text[start + 6] == '0' && text[start + 4] == '-') {
      return false;
    }
    int point = end - 1;
    while (text[point] != '.' && text[point] != ':') {
      point--;
    }
    boolean has = text[point] == '.';
    int missing = has ? digits - (end - point - 2) : digits == 0 ? 0 : digits + 1;
    if (missing <= 0) {
      return out.text(text, start, end);
    }
    byte[] longer = new byte[end - start + missing];
    Arrays.fill(longer, (byte) '0');
    System.arraycopy(text, start, longer, 0, end - start - 1);
    longer[end - start - 1] = (byte) (has ? '0' : '.');
    longer[longer.length - 1] = 'Z';
    return out.text(longer);
  }

  private static int digits(byte[] text, int start, int end) {
    int value = 0;
    for (int at = start; at < end; at++) {
      value = value * 10 + text[at] - '0';
    }
    return value;
  }
}
