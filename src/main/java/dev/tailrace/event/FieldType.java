package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/// A type in a record that has a schema: Kafka Connect's or Avro's.
///
/// @param name a struct's, or else that of a logical type, or empty
/// @param members a struct's, or an array's one
record FieldType(
    Kind kind,
    String name,
    Map<String, String> parameters,
    List<Member> members,
    Conversion conversion) {
  enum Kind {
    BOOLEAN,
    INT16,
    INT32,
    INT64,
    FLOAT,
    DOUBLE,
    STRING,
    BYTES,
    ARRAY,
    STRUCT
  }

  /// Writes a value that is given in its native form, without quotes.
  interface Conversion {
    /// Returns false if the type has no such value.
    boolean write(byte[] text, int start, int end, Sink out);
  }

  /// @param json its `"name":`
  /// @param computed whether the database makes a value for a row that gives none
  @SuppressWarnings("ArrayRecordComponent")
  record Member(String name, FieldType type, boolean optional, boolean computed, byte[] json) {
    Member(String name, FieldType type, boolean optional, boolean computed) {
      this(name, type, optional, computed, new JsonBuffer().string(name).raw(':').take());
    }
  }

  static final FieldType BOOLEAN =
      of(Kind.BOOLEAN, (text, start, _, out) -> out.bool(text[start] == 't' || text[start] == '1'));
  static final FieldType INT16 = of(Kind.INT16, FieldType::whole);
  static final FieldType INT32 = of(Kind.INT32, FieldType::whole);
  static final FieldType INT64 = of(Kind.INT64, FieldType::whole);
  static final FieldType FLOAT =
      of(
          Kind.FLOAT,
          (text, start, end, out) -> out.single(Float.parseFloat(ascii(text, start, end))));
  static final FieldType DOUBLE =
      of(
          Kind.DOUBLE,
          (text, start, end, out) -> out.real(Double.parseDouble(ascii(text, start, end))));
  static final FieldType STRING =
      of(Kind.STRING, (text, start, end, out) -> out.text(text, start, end));
  static final FieldType BYTES =
      of(Kind.BYTES, (text, start, end, out) -> out.bytes(Arrays.copyOfRange(text, start, end)));

  static FieldType of(Kind kind, Conversion conversion) {
    return new FieldType(kind, "", Map.of(), List.of(), conversion);
  }

  static FieldType struct(String name, List<Member> members) {
    return new FieldType(Kind.STRUCT, name, Map.of(), members, (_, _, _, _) -> false);
  }

  static FieldType arrayOf(FieldType items) {
    return new FieldType(
        Kind.ARRAY, "", Map.of(), List.of(items.optional("item")), (_, _, _, _) -> false);
  }

  FieldType named(String logical) {
    return new FieldType(kind, logical, parameters, members, conversion);
  }

  FieldType with(Map<String, String> values) {
    return new FieldType(kind, name, values, members, conversion);
  }

  FieldType by(Conversion other) {
    return new FieldType(kind, name, parameters, members, other);
  }

  Member required(String member) {
    return new Member(member, this, false, false);
  }

  Member optional(String member) {
    return new Member(member, this, true, false);
  }

  static String ascii(byte[] text, int start, int end) {
    return new String(text, start, end - start, ISO_8859_1);
  }

  /// An unsigned number above 2^63 wraps, as in Debezium.
  private static boolean whole(byte[] text, int start, int end, Sink out) {
    boolean negative = text[start] == '-';
    long value = 0;
    for (int at = negative ? start + 1 : start; at < end; at++) {
      value = value * 10 + text[at] - '0';
    }
    return out.whole(negative ? -value : value);
  }
}
