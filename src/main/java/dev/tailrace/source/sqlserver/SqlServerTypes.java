package dev.tailrace.source.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.source.PortableType;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.RowText;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.Locale;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// How each type is selected and spelled. The server converts all but plain numbers, because the
/// client rounds `smallmoney`, knows only some code pages, and cannot decode `sql_variant`.
final class SqlServerTypes {
  // The powers of ten from which PostgreSQL writes an exponent.
  private static final int REAL_DIGITS = 6;
  private static final int FLOAT_DIGITS = 15;

  private SqlServerTypes() {}

  /// A type's name from its row of `sys.columns`.
  static String name(String base, int bytes, int precision, int scale) {
    return switch (base) {
      case "char", "varchar", "binary", "varbinary" ->
          base + "(" + (bytes < 0 ? "max" : bytes) + ")";
      case "nchar", "nvarchar" -> base + "(" + (bytes < 0 ? "max" : bytes / 2) + ")";
      case "decimal", "numeric" -> base + "(" + precision + "," + scale + ")";
      case "time", "datetime2", "datetimeoffset" -> base + "(" + scale + ")";
      default -> base;
    };
  }

  static PortableType portable(String type) {
    return PortableType.named(
        isFinerThanPostgres(type)
            ? "text"
            : switch (base(type)) {
              case "bit" -> "boolean";
              case "tinyint", "smallint" -> "smallint";
              case "int" -> "integer";
              case "bigint", "real", "date", "json" -> type;
              case "float" -> "double precision";
              case "decimal", "numeric" -> type.replace("decimal", "numeric");
              case "money" -> "numeric(19,4)";
              case "smallmoney" -> "numeric(10,4)";
              case "time" -> "time without time zone";
              case "smalldatetime", "datetime", "datetime2" -> "timestamp without time zone";
              case "datetimeoffset" -> "timestamp with time zone";
              case "uniqueidentifier" -> "uuid";
              case "char",
                  "varchar",
                  "text",
                  "nchar",
                  "nvarchar",
                  "ntext",
                  "xml",
                  "vector",
                  "hierarchyid",
                  "sql_variant" ->
                  "text";
              default -> "bytea";
            });
  }

  static Dialect.Selected selected(String column, String type, @Nullable String collation) {
    boolean iso = isFinerThanPostgres(type);
    Function<byte[], String> bare = cell -> new String(cell, UTF_8);
    // With a T, a time means the same under every DATEFORMAT.
    Function<byte[], String> typed =
        cell ->
            "CONVERT(%s, '%s')"
                .formatted(type, bare.apply(cell).replace(' ', 'T').replace("+00", "Z"));
    return switch (base(type)) {
      case "bit" ->
          spelled(
              column,
              column,
              value -> (Boolean) value ? "t" : "f",
              cell -> cell[0] == 't' ? "1" : "0");
      case "tinyint", "smallint", "int", "bigint" ->
          spelled(column, column, Object::toString, bare);
      case "decimal", "numeric" -> spelled(column, column, SqlServerTypes::decimal, bare);
      case "money", "smallmoney" ->
          spelled(column, "CONVERT(decimal(19,4), " + column + ")", SqlServerTypes::decimal, bare);
      case "real" -> spelled(column, column, value -> floating(value, REAL_DIGITS), null);
      case "float" -> spelled(column, column, value -> floating(value, FLOAT_DIGITS), null);
      case "date" ->
          spelled(column, "CONVERT(nvarchar(10), " + column + ", 23)", Object::toString, typed);
      case "time" ->
          spelled(
              column,
              "CONVERT(nvarchar(16), " + column + ")",
              value -> moment(value, false),
              typed);
      case "smalldatetime", "datetime", "datetime2" ->
          spelled(
              column,
              "CONVERT(nvarchar(27), " + column + ", 121)",
              value -> moment(value, iso),
              typed);
      case "datetimeoffset" ->
          spelled(
              column,
              "CONVERT(nvarchar(27), CONVERT(datetime2(7), SWITCHOFFSET("
                  + column
                  + ", '+00:00')), 121)",
              value -> moment(value, iso) + (iso ? "Z" : "+00"),
              typed);
      case "uniqueidentifier" ->
          spelled(
              column,
              "CONVERT(nchar(36), " + column + ")",
              value -> value.toString().toLowerCase(Locale.ROOT),
              typed);
      case "hierarchyid" ->
          spelled(column, "CONVERT(nvarchar(4000), " + column + ")", Object::toString, typed);
      case "nchar", "nvarchar" -> text(column, column, SqlServerTypes::unicode);
      // Compared with Unicode, it would follow other rules than those that sort it.
      case "char", "varchar" ->
          text(
              column,
              column,
              collation == null
                  ? null
                  : cell ->
                      "CONVERT(varchar(8000), %s COLLATE %s)".formatted(unicode(cell), collation));
      case "text", "ntext", "xml", "json", "vector" -> text(column, column, null);
      case "sql_variant" -> text(column, variant(column), null);
      case "binary", "varbinary", "timestamp" ->
          binary(column, cell -> "0" + bare.apply(cell).substring(1));
      default -> binary(column, null);
    };
  }

  /// PostgreSQL would round a seventh digit of a second, so such a time is ISO 8601 text there.
  private static boolean isFinerThanPostgres(String type) {
    return type.equals("time(7)")
        || type.equals("datetime2(7)")
        || type.equals("datetimeoffset(7)");
  }

  /// The default style would cut floats, money and times short.
  private static String variant(String column) {
    return """
    CASE WHEN %2$s IN ('float', 'real') THEN CONVERT(nvarchar(max), CONVERT(float, %1$s), 3) \
    WHEN %2$s IN ('money', 'smallmoney') THEN CONVERT(nvarchar(max), CONVERT(money, %1$s), 2) \
    WHEN %2$s IN ('binary', 'varbinary') THEN CONVERT(nvarchar(max), CONVERT(varbinary(8000), %1$s), 1) \
    WHEN %2$s IN ('datetime', 'smalldatetime') THEN CONVERT(nvarchar(max), CONVERT(datetime, %1$s), 121) \
    WHEN %2$s = 'datetime2' THEN CONVERT(nvarchar(max), CONVERT(datetime2, %1$s), 121) \
    WHEN %2$s = 'datetimeoffset' THEN CONVERT(nvarchar(max), CONVERT(datetimeoffset, %1$s), 121) \
    WHEN %2$s = 'date' THEN CONVERT(nvarchar(max), CONVERT(date, %1$s), 23) \
    WHEN %2$s = 'time' THEN CONVERT(nvarchar(max), CONVERT(time, %1$s)) \
    ELSE CONVERT(nvarchar(max), %1$s) END\
    """
        .formatted(column, "CONVERT(sysname, SQL_VARIANT_PROPERTY(" + column + ", 'BaseType'))");
  }

  private static String base(String type) {
    return type.replaceFirst("\\(.*", "");
  }

  private static Dialect.Selected spelled(
      String column,
      String expression,
      Function<Object, String> spelling,
      @Nullable Function<byte[], String> literal) {
    return new Dialect.Selected(
        column, expression, value -> spelling.apply(value).getBytes(UTF_8), literal);
  }

  private static Dialect.Selected binary(
      String column, @Nullable Function<byte[], String> literal) {
    return new Dialect.Selected(
        column,
        "CONVERT(varbinary(max), " + column + ")",
        value -> {
          byte[] bytes = Transact.bytes(value);
          return new RowText().hex(bytes, 0, bytes.length).take();
        },
        literal);
  }

  /// It comes as bytes, since the client would put U+FFFD for half a surrogate pair.
  private static Dialect.Selected text(
      String column, String expression, @Nullable Function<byte[], String> literal) {
    return new Dialect.Selected(
        column,
        "CONVERT(varbinary(max), CONVERT(nvarchar(max), " + expression + "))",
        SqlServerTypes::utf8,
        literal);
  }

  private static byte @Nullable [] utf8(Object value) {
    try {
      return UTF_16LE
          .newDecoder()
          .decode(ByteBuffer.wrap(Transact.bytes(value)))
          .toString()
          .getBytes(UTF_8);
    } catch (CharacterCodingException _) {
      return null;
    }
  }

  /// In quotes, a backslash before a line break would vanish.
  private static String unicode(byte[] cell) {
    return "CONVERT(nvarchar(4000), 0x"
        + HexFormat.of().formatHex(new String(cell, UTF_8).getBytes(UTF_16LE))
        + ")";
  }

  private static String decimal(Object value) {
    return value instanceof BigDecimal number ? number.toPlainString() : value.toString();
  }

  private static String moment(Object value, boolean iso) {
    String text = value.toString();
    String shortest = text.contains(".") ? text.replaceFirst("\\.?0*$", "") : text;
    return iso ? shortest.replace(' ', 'T') : shortest;
  }

  private static String floating(Object value, int plainDigits) {
    if (value.toString().equals("-0.0")) {
      return "-0";
    }
    BigDecimal number = new BigDecimal(value.toString()).stripTrailingZeros();
    int exponent = number.precision() - number.scale() - 1;
    return exponent >= -4 && exponent < plainDigits
        ? number.toPlainString()
        : String.format(
            Locale.ROOT, "%se%+03d", number.scaleByPowerOfTen(-exponent).toPlainString(), exponent);
  }
}
