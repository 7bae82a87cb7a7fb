package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.change.Column;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;
import java.util.BitSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// Each type as
/// [Debezium](https://debezium.io/documentation/reference/stable/connectors/postgresql.html#postgresql-data-types)
/// encodes it.
///
/// @param scheme the source's
record DebeziumTypes(DebeziumOptions options, String scheme) {
  private static final String DATA = "io.debezium.data.";
  private static final Pattern PAIR =
      Pattern.compile(
          "\"((?:[^\"\\\\]++|\\\\.)*+)\"=>(?:NULL|\"((?:[^\"\\\\]++|\\\\.)*+)\")", Pattern.DOTALL);
  private static final FieldType.Member SCALE = FieldType.INT32.required("scale");
  private static final FieldType.Member VALUE = FieldType.BYTES.required("value");
  private static final FieldType.Member X = FieldType.DOUBLE.required("x");
  private static final FieldType.Member Y = FieldType.DOUBLE.required("y");
  private static final FieldType.Member WKB = FieldType.BYTES.optional("wkb");
  private static final FieldType.Member SRID = FieldType.INT32.optional("srid");

  FieldType of(Column column) {
    return ColumnType.of(column).wrap(this::scalar);
  }

  static FieldType decimal(int precision, int scale) {
    var parameters = new LinkedHashMap<>(Map.of("scale", Integer.toString(scale)));
    if (precision > 0) {
      parameters.put("connect.decimal.precision", Integer.toString(precision));
    }
    return FieldType.BYTES
        .named("org.apache.kafka.connect.data.Decimal")
        .with(parameters)
        .by(ColumnType.unscaled(scale));
  }

  private FieldType scalar(ColumnType type) {
    return switch (type.own()) {
      case "bigint unsigned" ->
          options.unsigned() == DebeziumOptions.Unsigned.LONG ? FieldType.INT64 : decimal(0, 0);
      case "year" -> FieldType.INT32.named("io.debezium.time.Year");
      case "geometry" ->
          FieldType.struct(DATA + "geometry.Geometry", List.of(WKB, SRID))
              .by(DebeziumTypes::geometry);
      default ->
          switch (type.name()) {
            case "boolean" -> FieldType.BOOLEAN;
            case "smallint" -> FieldType.INT16;
            case "integer" -> FieldType.INT32;
            case "bigint", "oid" -> FieldType.INT64;
            case "real" -> FieldType.FLOAT;
            case "double precision" -> FieldType.DOUBLE;
            case "numeric" -> numeric(type.sizes());
            case "money" -> money();
            case "bit", "bit varying" -> bits(type.size(Integer.MAX_VALUE));
            case "bytea" -> binary();
            case "json", "jsonb" -> FieldType.STRING.named(DATA + "Json");
            case "xml" -> FieldType.STRING.named(DATA + "Xml");
            case "uuid" -> FieldType.STRING.named(DATA + "Uuid");
            case "point" ->
                FieldType.struct(DATA + "geometry.Point", List.of(X, Y, WKB, SRID))
                    .by(DebeziumTypes::point);
            case String name when name.endsWith(".hstore") ->
                FieldType.STRING.named(DATA + "Json").by(DebeziumTypes::hstore);
            default ->
                requireNonNullElse(new DebeziumTimes(options, scheme).of(type), FieldType.STRING);
          };
    };
  }

  private FieldType numeric(List<Integer> sizes) {
    return switch (options.decimals()) {
      case DOUBLE -> FieldType.DOUBLE;
      case STRING ->
          FieldType.STRING.by((text, start, end, out) ->
              text[end - 1] <= '9'
                  ? out.text(text, start, end)
                  : out.text(
                      text[start] == 'N'
                          ? "NAN"
                          : text[start] == '-' ? "NEGATIVE_INFINITY" : "POSITIVE_INFINITY"));
      case PRECISE ->
          sizes.size() == 2
              ? decimal(sizes.getFirst(), sizes.getLast())
              : FieldType.struct(DATA + "VariableScaleDecimal", List.of(SCALE, VALUE))
                  .by(DebeziumTypes::variableScale);
    };
  }

  /// With two digits after the point, whatever the locale writes around them.
  private FieldType money() {
    FieldType plain =
        options.decimals() == DebeziumOptions.Decimals.PRECISE ? decimal(0, 2) : numeric(List.of());
    return plain.by((text, start, end, out) -> {
      String amount = FieldType.ascii(text, start, end);
      var number = new BigDecimal(new BigInteger(amount.replaceAll("\\D", "")), 2);
      byte[] digits =
          (amount.contains("-") || amount.contains("(") ? number.negate() : number)
              .toPlainString()
              .getBytes(US_ASCII);
      return amount.matches(".*[.,]\\d\\d\\D*")
          && plain.conversion().write(digits, 0, digits.length, out);
    });
  }

  private FieldType binary() {
    Function<byte[], String> encoder =
        switch (options.binary()) {
          case BYTES -> null;
          case BASE64 -> Base64.getEncoder()::encodeToString;
          case BASE64_URL_SAFE -> Base64.getUrlEncoder()::encodeToString;
          case HEX -> HexFormat.of()::formatHex;
        };
    return encoder == null
        ? FieldType.BYTES
        : FieldType.STRING.by((bytes, start, end, out) ->
            out.text(encoder.apply(Arrays.copyOfRange(bytes, start, end))));
  }

  /// The lowest byte first. PostgreSQL's connector leaves out the zeros at the end.
  private FieldType bits(int length) {
    return length == 1
        ? FieldType.BOOLEAN
        : FieldType.BYTES
            .named(DATA + "Bits")
            .with(Map.of("length", Integer.toString(length)))
            .by((text, start, end, out) -> {
              var bits = new BitSet();
              IntStream.range(start, end)
                  .filter(at -> text[at] == '1')
                  .forEach(at -> bits.set(end - 1 - at));
              return out.bytes(
                  scheme.equals("postgresql")
                      ? bits.toByteArray()
                      : Arrays.copyOf(bits.toByteArray(), (end - start + 7) / 8));
            });
  }

  private static boolean variableScale(byte[] text, int start, int end, Sink out) {
    if (text[end - 1] > '9') {
      return false;
    }
    var number = new BigDecimal(FieldType.ascii(text, start, end));
    out.open();
    out.member(SCALE).whole(number.scale());
    out.member(VALUE).bytes(number.unscaledValue().toByteArray());
    out.close();
    return true;
  }

  private static boolean point(byte[] text, int start, int end, Sink out) {
    double[] place =
        Stream.of(FieldType.ascii(text, start + 1, end - 1).split(",", 2))
            .mapToDouble(Double::parseDouble)
            .toArray();
    byte[] wkb = new byte[21];
    ByteBuffer.wrap(wkb)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put((byte) 1)
        .putInt(1)
        .putDouble(place[0])
        .putDouble(place[1]);
    out.open();
    out.member(X).real(place[0]);
    out.member(Y).real(place[1]);
    out.member(WKB).bytes(wkb);
    out.member(SRID).absent();
    out.close();
    return true;
  }

  /// MySQL's has its SRID in front.
  private static boolean geometry(byte[] bytes, int start, int end, Sink out) {
    if (end - start < Integer.BYTES) {
      return false;
    }
    int srid = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(start);
    out.open();
    out.member(WKB).bytes(Arrays.copyOfRange(bytes, start + Integer.BYTES, end));
    var _ = srid == 0 ? out.member(SRID).absent() : out.member(SRID).whole(srid);
    out.close();
    return true;
  }

  private static boolean hstore(byte[] text, int start, int end, Sink out) {
    ObjectNode pairs = JsonNodeFactory.instance.objectNode();
    UnaryOperator<String> plain = quoted -> quoted.replaceAll("(?s)\\\\(.)", "$1");
    PAIR.matcher(new String(text, start, end - start, UTF_8))
        .results()
        .forEach(pair ->
            pairs.put(
                plain.apply(pair.group(1)),
                pair.group(2) == null ? null : plain.apply(pair.group(2))));
    return out.text(pairs.toString());
  }
}
