package dev.tailrace.source.mysql;

import dev.tailrace.source.relay.RowText;
import java.time.LocalDate;

/// The binlog's forms of decimals, dates and times. Each is read from its first byte.
final class PackedValues {
  private static final int GROUP_DIGITS = 9;
  private static final int[] BYTES_FOR_DIGITS = {0, 1, 1, 2, 2, 3, 3, 4, 4};

  private PackedValues() {}

  static int decimalBytes(int digits) {
    return digits / GROUP_DIGITS * 4 + BYTES_FOR_DIGITS[digits % GROUP_DIGITS];
  }

  /// Groups of nine digits, with the odd ones at the far ends. The first bit is set unless it is
  /// negative, and then all are inverted.
  static void decimal(Input in, int precision, int scale, RowText out) {
    int first = in.at;
    boolean negative = in.bytes[first] >= 0;
    if (negative) {
      out.add('-');
    }
    boolean begun = false;
    for (int left = precision - scale; left > 0; ) {
      int digits = (left - 1) % GROUP_DIGITS + 1;
      long group = group(in, digits, first, negative);
      if (begun || group > 0) {
        out.number(group, begun ? digits : 1);
        begun = true;
      }
      left -= digits;
    }
    if (!begun) {
      out.add('0');
    }
    if (scale > 0) {
      out.add('.');
    }
    for (int left = scale; left > 0; left -= GROUP_DIGITS) {
      int digits = Math.min(left, GROUP_DIGITS);
      out.number(group(in, digits, first, negative), digits);
    }
  }

  static void date(Input in, RowText out) {
    long packed = in.unsigned(3);
    date(packed >> 9, packed >> 5 & 15, packed & 31, out);
  }

  static void dateTime(Input in, int scale, RowText out) {
    long packed = in.bigEndian(5) - (1L << 39);
    long months = packed >> 22;
    date(months / 13, months % 13, packed >> 17 & 31, out);
    clock(packed >> 12 & 31, packed >> 6 & 63, packed & 63, out.add(' '));
    fraction(in, scale, out);
  }

  /// Second 0 with no fraction is the zero date.
  static void timestamp(Input in, int scale, RowText out) {
    long seconds = in.bigEndian(4);
    int bytes = (scale + 1) / 2;
    long fraction = in.bigEndian(bytes);
    if (seconds == 0 && fraction == 0) {
      date(0, 0, 0, out);
    } else {
      LocalDate day = LocalDate.ofEpochDay(seconds / 86_400);
      date(day.getYear(), day.getMonthValue(), day.getDayOfMonth(), out);
    }
    clock(seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, out.add(' '));
    out.fraction(fraction, 2 * bytes).add('+').add('0').add('0');
  }

  /// One signed number, fraction and all.
  static void time(Input in, int scale, RowText out) {
    int bytes = (scale + 1) / 2;
    long signed = in.bigEndian(3 + bytes) - (1L << (8 * (3 + bytes) - 1));
    if (signed < 0) {
      out.add('-');
    }
    long packed = Math.abs(signed) >> (8 * bytes);
    clock(packed >> 12, packed >> 6 & 63, packed & 63, out);
    out.fraction(Math.abs(signed) & ((1L << (8 * bytes)) - 1), 2 * bytes);
  }

  private static long group(Input in, int digits, int first, boolean negative) {
    int bytes = decimalBytes(digits);
    long sign = in.at == first ? 1L << (8 * bytes - 1) : 0;
    return in.bigEndian(bytes) ^ sign ^ (negative ? (1L << (8 * bytes)) - 1 : 0);
  }

  private static void date(long year, long month, long day, RowText out) {
    out.number(year, 4).add('-').number(month, 2).add('-').number(day, 2);
  }

  private static void clock(long hours, long minutes, long seconds, RowText out) {
    out.number(hours, 2).add(':').number(minutes, 2).add(':').number(seconds, 2);
  }

  private static void fraction(Input in, int scale, RowText out) {
    int bytes = (scale + 1) / 2;
    out.fraction(in.bigEndian(bytes), 2 * bytes);
  }
}
