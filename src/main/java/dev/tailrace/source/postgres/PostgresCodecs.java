package dev.tailrace.source.postgres;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tailrace.change.ValueCodec;
import dev.tailrace.change.ValueWriter;
import java.util.HexFormat;
import java.util.Map;

/// Reads values from the text that PostgreSQL's output functions give, under the session settings
/// of [ReplicationConnection].
public final class PostgresCodecs {

  static final ValueCodec TEXT = (bytes, start, end, out) -> out.text(bytes, start, end);

  private static final int BOOL = 16;
  private static final int BYTEA = 17;
  private static final int INT8 = 20;
  private static final int INT2 = 21;
  private static final int INT4 = 23;
  private static final int OID = 26;
  private static final int JSON = 114;
  private static final int FLOAT4 = 700;
  private static final int FLOAT8 = 701;
  private static final int DATE = 1082;
  private static final int TIMESTAMP = 1114;
  private static final int TIMESTAMPTZ = 1184;
  private static final int TIMETZ = 1266;
  private static final int JSONB = 3802;

  private static final Map<String, Integer> BY_NAME =
      Map.ofEntries(
          Map.entry("boolean", BOOL),
          Map.entry("bytea", BYTEA),
          Map.entry("bigint", INT8),
          Map.entry("smallint", INT2),
          Map.entry("integer", INT4),
          Map.entry("oid", OID),
          Map.entry("json", JSON),
          Map.entry("real", FLOAT4),
          Map.entry("double precision", FLOAT8),
          Map.entry("date", DATE),
          Map.entry("timestamp without time zone", TIMESTAMP),
          Map.entry("timestamp with time zone", TIMESTAMPTZ),
          Map.entry("time with time zone", TIMETZ),
          Map.entry("jsonb", JSONB));

  private static final byte[] NEGATIVE_ZERO = "-0.0".getBytes(US_ASCII);

  private PostgresCodecs() {}

  /// @param type a type that is neither a domain nor an array
  /// @param depth how many array types are wrapped around it: more than one takes a domain
  /// @param delimiter what separates its values in an array
  static ValueCodec of(long type, int depth, byte delimiter) {
    return switch (depth) {
      case 0 -> scalar(type);
      case 1 -> new ArrayCodec(scalar(type), delimiter, type == JSON || type == JSONB);
      default -> new ArrayCodec(TEXT, delimiter, false);
    };
  }

  /// The same, by the name that [SchemaLookup] gives a type. Only a built-in type's has no schema.
  public static ValueCodec named(String type) {
    String element = type.replaceFirst("(\\[])+$", "");
    String bare = element.replaceFirst("\\(.*\\)", "");
    // PostGIS's two types, and `box`, have delimiters of their own.
    char delimiter =
        bare.equals("box") ? ';' : bare.matches(".*\\.(geometry|geography)") ? ':' : ',';
    return of(
        BY_NAME.getOrDefault(bare, 0),
        (type.length() - element.length()) / "[]".length(),
        (byte) delimiter);
  }

  static boolean isJsonNull(byte[] bytes, int start, int end) {
    int at = start;
    while (at < end && bytes[at] <= ' ') {
      at++;
    }
    return at < end && bytes[at] == 'n';
  }

  private static ValueCodec scalar(long type) {
    return switch ((int) type) {
      case BOOL -> (bytes, start, _, out) -> out.bool(bytes[start] == 't');
      case INT2, INT4, INT8, OID -> (bytes, start, end, out) -> out.number(bytes, start, end);
      case FLOAT4, FLOAT8 -> PostgresCodecs::floatingPoint;
      case BYTEA -> PostgresCodecs::hexBytes;
      case JSON, JSONB -> PostgresCodecs::json;
      case DATE, TIMESTAMP, TIMESTAMPTZ -> TemporalCodecs::dateOrTimestamp;
      case TIMETZ -> TemporalCodecs::timeWithOffset;
      default -> TEXT;
    };
  }

  private static void floatingPoint(byte[] bytes, int start, int end, ValueWriter out) {
    if (bytes[end - 1] > '9') {
      out.text(bytes, start, end); // NaN, Infinity, -Infinity
    } else if (end - start == 2 && bytes[start] == '-' && bytes[start + 1] == '0') {
      // Most parsers would read -0 as the integer 0.
      out.number(NEGATIVE_ZERO, 0, NEGATIVE_ZERO.length);
    } else {
      out.number(bytes, start, end);
    }
  }

  private static void hexBytes(byte[] bytes, int start, int end, ValueWriter out) {
    int digits = start + "\\x".length();
    out.binary(HexFormat.of().parseHex(new String(bytes, digits, end - digits, US_ASCII)));
  }

  private static void json(byte[] bytes, int start, int end, ValueWriter out) {
    if (isJsonNull(bytes, start, end)) {
      out.jsonNull();
    } else {
      out.json(bytes, start, end);
    }
  }
}
