package dev.tailrace.event;

/// The values of a group's `format`.
enum Format {
  JSON,
  AVRO,
  CES_JSON,
  CES_AVRO,
  DEBEZIUM;

  /// Whether it is one of SQL Server's change event streaming.
  boolean isCes() {
    return this == CES_JSON || this == CES_AVRO;
  }

  /// A writer of CloudEvents, for one thread.
  ChangeFormat open() {
    return switch (this) {
      case JSON, DEBEZIUM -> new JsonEventFormat();
      case AVRO -> new AvroEventFormat();
      case CES_JSON -> new CesJsonFormat();
      case CES_AVRO -> new CesAvroFormat();
    };
  }
}
