package dev.tailrace.event;

/// What Debezium sends for a column that cannot be null, when it has no value for it.
final class DebeziumZeros {
  private DebeziumZeros() {}

  static void write(FieldType type, Sink out) {
    switch (type.kind()) {
      case BOOLEAN -> out.bool(false);
      case INT16, INT32, INT64 -> out.whole(0);
      case FLOAT -> out.single(0);
      case DOUBLE -> out.real(0);
      case STRING ->
          out.text(type.name().endsWith("ZonedTimestamp") ? "1970-01-01T00:00:00.000000Z" : "");
      case BYTES -> out.bytes(new byte[type.name().endsWith("Decimal") ? 1 : 0]);
      case ARRAY -> {
        out.startArray();
        out.endArray();
      }
      case STRUCT -> {
        out.open();
        type.members().forEach(member -> write(member.type(), out.member(member)));
        out.close();
      }
    }
  }
}
