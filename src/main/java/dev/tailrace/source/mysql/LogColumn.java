package dev.tailrace.source.mysql;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/// A column of a [TableMap], which fills it in.
final class LogColumn {
  static final int TINY = 1;
  static final int SHORT = 2;
  static final int LONG = 3;
  static final int FLOAT = 4;
  static final int DOUBLE = 5;
  static final int LONGLONG = 8;
  static final int INT24 = 9;
  static final int DATE = 10;
  static final int YEAR = 13;
  static final int VARCHAR = 15;
  static final int BIT = 16;
  static final int TIMESTAMP = 17;
  static final int DATETIME = 18;
  static final int TIME = 19;
  static final int VECTOR = 242;
  static final int JSON = 245;
  static final int DECIMAL = 246;
  static final int ENUM = 247;
  static final int SET = 248;
  static final int BLOB = 252;
  static final int STRING = 254;
  static final int GEOMETRY = 255;

  private static final List<String> BLOB_SIZES = List.of("tiny", "", "medium", "long");

  final int type;
  final boolean required;

  /// Its bytes, bits or digits.
  final int size;

  /// Its digits after the point.
  final int scale;

  final List<byte[]> labels = new ArrayList<>(0);
  String name = "";
  boolean unsigned;
  int collation;

  /// The length of each value, or else minus that of the number in front that gives it.
  private final int width;

  LogColumn(int logged, Input sizes, boolean required) {
    this.required = required;
    int first =
        switch (logged) {
          case FLOAT,
              DOUBLE,
              VARCHAR,
              BIT,
              TIMESTAMP,
              DATETIME,
              TIME,
              VECTOR,
              JSON,
              DECIMAL,
              BLOB,
              STRING,
              GEOMETRY ->
              sizes.unsignedByte();
          default -> 0;
        };
    int second =
        logged == VARCHAR || logged == BIT || logged == DECIMAL || logged == STRING
            ? sizes.unsignedByte()
            : 0;
    // A string's real type has two bits of its length in it.
    this.type = logged == STRING ? first | 0x30 : logged;
    this.scale = type == DECIMAL ? second : first;
    this.size =
        switch (logged) {
          case VARCHAR -> second << 8 | first;
          case BIT -> second * 8 + first;
          case STRING -> (~first & 0x30) << 4 | second;
          default -> first;
        };
    int fraction = (scale + 1) / 2;
    this.width =
        switch (type) {
          case TINY, YEAR -> 1;
          case SHORT -> 2;
          case INT24, DATE -> 3;
          case LONG, FLOAT -> 4;
          case LONGLONG, DOUBLE -> 8;
          case BIT -> (size + 7) / 8;
          case TIME -> 3 + fraction;
          case TIMESTAMP -> 4 + fraction;
          case DATETIME -> 5 + fraction;
          case DECIMAL ->
              PackedValues.decimalBytes(size - scale) + PackedValues.decimalBytes(scale);
          case ENUM, SET -> size;
          case VARCHAR, STRING -> size > 255 ? -2 : -1;
          case BLOB, JSON, GEOMETRY, VECTOR -> -size;
          default -> 0;
        };
  }

  boolean isKnown() {
    return width != 0;
  }

  /// Reads up to a value's first byte, and returns its length.
  int length(Input in) {
    int length = width > 0 ? width : Math.toIntExact(in.unsigned(-width));
    Objects.checkFromIndexSize(0, length, in.remaining());
    return length;
  }

  boolean isNumeric() {
    return switch (type) {
      case TINY, SHORT, INT24, LONG, LONGLONG, FLOAT, DOUBLE, DECIMAL, YEAR -> true;
      default -> false;
    };
  }

  boolean hasCharset(boolean mariaDb) {
    return type == VARCHAR
        || type == STRING
        || type == BLOB
        || type == VECTOR
        || (mariaDb && type == GEOMETRY);
  }

  boolean hasLabels() {
    return type == ENUM || type == SET;
  }

  /// As [MysqlDialect] names it from the catalog.
  ///
  /// @param disguised its type there, if that is one that the log shows as a string
  String typeName(Text charset, String disguised) {
    boolean binary = charset.equals(Text.BINARY);
    String sign = unsigned ? " unsigned" : "";
    String digits = scale == 0 ? "" : "(" + scale + ")";
    String plain =
        switch (type) {
          case TINY -> "tinyint" + sign;
          case SHORT -> "smallint" + sign;
          case INT24 -> "mediumint" + sign;
          case LONG -> "int" + sign;
          case LONGLONG -> "bigint" + sign;
          case FLOAT -> "float";
          case DOUBLE -> "double";
          case DECIMAL -> "decimal(" + size + "," + scale + ")";
          case BIT -> "bit(" + size + ")";
          case YEAR -> "year";
          case DATE -> "date";
          case TIME -> "time" + digits;
          case DATETIME -> "datetime" + digits;
          case TIMESTAMP -> "timestamp" + digits;
          case STRING, VARCHAR ->
              (type == VARCHAR ? "var" : "")
                  + (binary ? "binary(" : "char(")
                  + size / charset.maxBytes()
                  + ")";
          case BLOB -> BLOB_SIZES.get(size - 1) + (binary ? "blob" : "text");
          case ENUM -> "enum";
          case SET -> "set";
          case JSON -> "json";
          case VECTOR -> "vector";
          default -> "geometry";
        };
    return plain.equals(
            Map.of(
                    "json",
                    "longtext",
                    "uuid",
                    "binary(16)",
                    "inet6",
                    "binary(16)",
                    "inet4",
                    "binary(4)")
                .get(disguised))
        ? disguised
        : plain;
  }
}
