package dev.tailrace.diff;

import java.math.BigDecimal;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// Decimal numbers in text.
final class Numbers {
  /// The exponent is short, so that arithmetic on any match is cheap.
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(?:\\d++\\.?\\d*+|\\.\\d++)(?:[eE][-+]?\\d{1,4})?");

  private Numbers() {}

  /// Null for NaN, an infinity and any other text.
  static @Nullable BigDecimal parse(String text) {
    return NUMBER.matcher(text).matches() ? new BigDecimal(text) : null;
  }

  /// The one spelling of a number, which is any other text's own.
  static String canonical(String text) {
    return parse(text) instanceof BigDecimal number
        ? number.stripTrailingZeros().toPlainString()
        : text;
  }
}
