package dev.tailrace.event;

import dev.tailrace.change.Column;

/// The types of `format: avro` with a registry: Avro's own logical types where they are exact, and
/// else the native text.
final class AvroTypes {
  private static final int MICROSECOND_DIGITS = 6;

  private AvroTypes() {}

  static FieldType of(Column column) {
    return ColumnType.of(column)
        .wrap(type ->
            switch (type.name()) {
              case "boolean" -> FieldType.BOOLEAN;
              case "smallint", "integer" -> FieldType.INT32;
              case "bigint", "oid" -> FieldType.INT64;
              case "real" -> FieldType.FLOAT;
              case "double precision" -> FieldType.DOUBLE;
              case "bytea" -> FieldType.BYTES;
              case "uuid" -> FieldType.STRING.named("uuid");
              case "date" -> FieldType.INT32.named("date").by(IsoTimes.sinceEpoch(IsoTimes.DAY));
              case "numeric" ->
                  type.sizes().size() == 2
                          && type.sizes().getLast() >= 0
                          && type.sizes().getLast() <= type.size(0)
                      ? DebeziumTypes.decimal(type.size(0), type.sizes().getLast()).named("decimal")
                      : FieldType.STRING;
              case "timestamp with time zone" -> timestamp(type, "timestamp-micros");
              case "timestamp without time zone" -> timestamp(type, "local-timestamp-micros");
              default -> FieldType.STRING;
            });
  }

  private static FieldType timestamp(ColumnType type, String logical) {
    return type.size(0) > MICROSECOND_DIGITS
        ? FieldType.STRING
        : FieldType.INT64.named(logical).by(IsoTimes.sinceEpoch(IsoTimes.MICROSECOND));
  }
}
