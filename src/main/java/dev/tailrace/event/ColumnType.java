package dev.tailrace.event;

import dev.tailrace.change.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// A column's type in PostgreSQL's terms, taken apart.
///
/// @param own the source's own name for it, without its size
/// @param sizes its precision and scale, or its length, as far as it has them
record ColumnType(String name, String own, List<Integer> sizes, int dimensions) {
  private static final Pattern SIZES = Pattern.compile("\\((-?\\d+(?:,-?\\d+)?)\\)");
  private static final int LONG_DIGITS = 18;

  static ColumnType of(Column column) {
    String type = column.postgresType();
    String element = type.replaceFirst("(\\[])+$", "");
    Matcher sizes = SIZES.matcher(SIZES.matcher(element).find() ? element : column.type());
    return new ColumnType(
        bare(element),
        bare(column.type()),
        sizes.find()
            ? Stream.of(sizes.group(1).split(",", -1)).map(Integer::valueOf).toList()
            : List.of(),
        (type.length() - element.length()) / 2);
  }

  int size(int otherwise) {
    return sizes.isEmpty() ? otherwise : sizes.getFirst();
  }

  /// An array of arrays is one of their texts.
  FieldType wrap(Function<ColumnType, FieldType> scalar) {
    return dimensions == 0
        ? scalar.apply(this)
        : FieldType.arrayOf(dimensions == 1 ? scalar.apply(this) : FieldType.STRING);
  }

  /// A decimal's digits as a number in two's complement, with the fewest bytes.
  static FieldType.Conversion unscaled(int scale) {
    return (text, start, end, out) -> {
      if (text[end - 1] > '9') {
        return false; // NaN, or an infinity.
      }
      if (end - start > LONG_DIGITS
          || scale <= 0
          || end - start <= scale
          || text[end - scale - 1] != '.') {
        return out.bytes(
            new BigDecimal(FieldType.ascii(text, start, end))
                .setScale(scale, RoundingMode.UNNECESSARY)
                .unscaledValue()
                .toByteArray());
      }
      long value = 0;
      for (int at = start; at < end; at++) {
        value = text[at] < '0' ? value : value * 10 + text[at] - '0';
      }
      return out.bytes(BigInteger.valueOf(text[start] == '-' ? -value : value).toByteArray());
    };
  }

  private static String bare(String type) {
    return SIZES.matcher(type).replaceFirst("").replace("[]", "");
  }
}
