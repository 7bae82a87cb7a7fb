package dev.tailrace.source.mysql;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.source.PortableType;
import dev.tailrace.source.relay.Dialect;
import dev.tailrace.source.relay.RowText;
import io.netty.util.NetUtil;
import io.vertx.core.buffer.Buffer;
import java.util.Arrays;
import java.util.UUID;
import java.util.function.Function;

/// Each type's cell, from the binlog and from a query. See [PortableType] for the spelling.
final class MysqlTypes {
  interface Reader {
    /// Returns false if the value is unavailable.
    boolean read(Input in, int length, RowText out);
  }

  private interface Writer {
    void read(Input in, int length, RowText out);
  }

  private MysqlTypes() {}

  static PortableType codec(String type) {
    boolean unsigned = type.endsWith(" unsigned");
    return switch (family(type)) {
      case "tinyint", "year" -> PortableType.named("smallint");
      case "smallint" -> PortableType.named(unsigned ? "integer" : "smallint");
      case "mediumint" -> PortableType.named("integer");
      case "int" -> PortableType.named(unsigned ? "bigint" : "integer");
      case "bigint" -> unsigned ? PortableType.UNSIGNED : PortableType.named("bigint");
      case "float" -> PortableType.named("real");
      case "double" -> PortableType.named("double precision");
      case "decimal" -> PortableType.named(type.replace("decimal", "numeric"));
      case "bit", "date", "uuid" -> PortableType.named(type);
      case "time" -> PortableType.named("interval");
      case "datetime" -> PortableType.named("timestamp without time zone");
      case "timestamp" -> PortableType.named("timestamp with time zone");
      case "json" -> PortableType.named("json");
      case "binary",
          "varbinary",
          "tinyblob",
          "blob",
          "mediumblob",
          "longblob",
          "geometry",
          "vector" ->
          PortableType.BYTES;
      default -> PortableType.TEXT;
    };
  }

  static Reader reader(LogColumn column, String type, Text charset) {
    return switch (column.type) {
      case LogColumn.TINY, LogColumn.SHORT, LogColumn.INT24, LogColumn.LONG, LogColumn.LONGLONG ->
          always((in, length, out) -> {
            long value = in.unsigned(length);
            if (column.unsigned && value < 0) {
              out.add(Long.toUnsignedString(value));
            } else {
              out.number(
                  column.unsigned ? value : value << (64 - 8 * length) >> (64 - 8 * length), 1);
            }
          });
      case LogColumn.FLOAT ->
          always((in, length, out) ->
              out.add(Float.toString(Float.intBitsToFloat((int) in.unsigned(length)))));
      case LogColumn.DOUBLE ->
          always((in, length, out) ->
              out.add(Double.toString(Double.longBitsToDouble(in.unsigned(length)))));
      case LogColumn.DECIMAL ->
          always((in, _, out) -> PackedValues.decimal(in, column.size, column.scale, out));
      case LogColumn.YEAR ->
          always((in, _, out) -> {
            int year = in.unsignedByte();
            out.number(year == 0 ? 0 : 1900 + year, 1);
          });
      case LogColumn.DATE -> always((in, _, out) -> PackedValues.date(in, out));
      case LogColumn.TIME -> always((in, _, out) -> PackedValues.time(in, column.scale, out));
      case LogColumn.DATETIME ->
          always((in, _, out) -> PackedValues.dateTime(in, column.scale, out));
      case LogColumn.TIMESTAMP ->
          always((in, _, out) -> PackedValues.timestamp(in, column.scale, out));
      case LogColumn.JSON -> (in, length, out) -> JsonDocuments.fromBinary(in.copy(length), out);
      case LogColumn.ENUM, LogColumn.SET -> labels(column, charset);
      default -> {
        Reader stored = stored(type, charset);
        // The log leaves out the zeros at the end of a string of fixed length.
        yield column.type == LogColumn.STRING && charset.equals(Text.BINARY)
            ? (in, length, out) ->
                stored.read(Input.of(Arrays.copyOf(in.copy(length), column.size)), column.size, out)
            : stored;
      }
    };
  }

  /// How a query reads a column. The client would make null of a zero date, and the server round a
  /// float and put `?` for a character that it cannot convert, so values come as bytes or as
  /// doubles.
  static Dialect.Selected selected(String name, String type, Text charset) {
    String quoted = MysqlSession.quote(name);
    Function<byte[], String> plain = cell -> new String(cell, US_ASCII);
    return switch (family(type)) {
      case "float" ->
          new Dialect.Selected(
              quoted,
              quoted + " + 0e0",
              value -> Float.toString(((Number) value).floatValue()).getBytes(US_ASCII),
              null);
      case "double" ->
          new Dialect.Selected(
              quoted, quoted + " + 0e0", value -> value.toString().getBytes(US_ASCII), null);
      case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal", "year" ->
          new Dialect.Selected(
              quoted,
              "CAST(" + quoted + " + 0 AS BINARY)",
              value -> ((Buffer) value).getBytes(),
              plain);
      case "date", "time", "datetime", "timestamp" ->
          new Dialect.Selected(
              quoted,
              "CAST(" + quoted + " AS BINARY)",
              value ->
                  (withShortFraction(value.toString())
                          + (type.startsWith("timestamp") ? "+00" : ""))
                      .getBytes(US_ASCII),
              cell -> "'" + plain.apply(cell).replace("+00", "") + "'");
      default -> {
        Reader stored = stored(type, charset);
        yield new Dialect.Selected(
            quoted,
            "CAST(" + quoted + " AS BINARY)",
            value -> {
              var out = new RowText();
              byte[] bytes = ((Buffer) value).getBytes();
              return stored.read(Input.of(bytes), bytes.length, out) ? out.take() : null;
            },
            switch (family(type)) {
              case "char", "varchar", "uuid", "inet4", "inet6" ->
                  cell -> MysqlSession.literal(new String(cell, UTF_8));
              case "binary", "varbinary" -> cell -> "x'" + plain.apply(cell).substring(2) + "'";
              default -> null;
            });
      }
    };
  }

  /// A value that the log and a query give in the same bytes.
  private static Reader stored(String type, Text charset) {
    return switch (family(type)) {
      case "bit" -> {
        int bits = Integer.parseInt(type.replaceAll("\\D", ""));
        yield always((in, length, out) -> {
          long value = in.bigEndian(length);
          for (int bit = bits - 1; bit >= 0; bit--) {
            out.number(value >>> bit & 1, 1);
          }
        });
      }
      case "json" -> (in, length, out) -> JsonDocuments.fromText(in.copy(length), out);
      case "uuid" ->
          always((in, _, out) -> out.add(new UUID(in.bigEndian(8), in.bigEndian(8)).toString()));
      case "inet4", "inet6" ->
          always((in, length, out) -> out.add(NetUtil.bytesToIpAddress(in.copy(length))));
      default -> (in, length, out) -> charset.converter().toUtf8(in.bytes, in.at, length, out);
    };
  }

  private static Reader labels(LogColumn column, Text charset) {
    return (in, length, out) -> {
      long value = in.unsigned(length);
      if (column.type == LogColumn.ENUM) {
        byte[] label = value == 0 ? new byte[0] : column.labels.get((int) value - 1);
        return charset.converter().toUtf8(label, 0, label.length, out);
      }
      boolean whole = true;
      for (long rest = value; rest != 0; rest &= rest - 1) {
        byte[] label = column.labels.get(Long.numberOfTrailingZeros(rest));
        whole &=
            charset.converter().toUtf8(label, 0, label.length, rest == value ? out : out.add(','));
      }
      return whole;
    };
  }

  private static String withShortFraction(String time) {
    int end = time.length();
    for (int point = time.indexOf('.');
        point >= 0 && end > point && (time.charAt(end - 1) == '0' || end - 1 == point); ) {
      end--;
    }
    return time.substring(0, end);
  }

  private static String family(String type) {
    return type.split("[ (]", 2)[0];
  }

  private static Reader always(Writer writer) {
    return (in, length, out) -> {
      writer.read(in, length, out);
      return true;
    };
  }
}
