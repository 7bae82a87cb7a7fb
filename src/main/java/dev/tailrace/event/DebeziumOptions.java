package dev.tailrace.event;

import dev.tailrace.settings.Settings;

/// A group's `debezium` block.
///
/// @param name the connector's `topic.prefix`, or empty for the source's name
/// @param placeholder stands for a string or bytes that the log does not hold
record DebeziumOptions(
    String name,
    Decimals decimals,
    Times times,
    Binary binary,
    Intervals intervals,
    Unsigned unsigned,
    String placeholder,
    boolean keySchema,
    boolean valueSchema) {
  enum Decimals {
    PRECISE,
    DOUBLE,
    STRING
  }

  enum Times {
    ADAPTIVE,
    ADAPTIVE_TIME_MICROSECONDS,
    CONNECT,
    ISOSTRING,
    MICROSECONDS,
    NANOSECONDS
  }

  enum Binary {
    BYTES,
    BASE64,
    BASE64_URL_SAFE,
    HEX
  }

  enum Intervals {
    NUMERIC,
    STRING
  }

  enum Unsigned {
    LONG,
    PRECISE
  }

  static DebeziumOptions read(Settings block) {
    block.allowOnly(
        "name",
        "decimals",
        "times",
        "binary",
        "intervals",
        "unsigned",
        "placeholder",
        "key-schema",
        "value-schema");
    return new DebeziumOptions(
        block.get("name").text(""),
        block.get("decimals").choice(Decimals.PRECISE),
        block.get("times").choice(Times.ADAPTIVE),
        block.get("binary").choice(Binary.BYTES),
        block.get("intervals").choice(Intervals.NUMERIC),
        block.get("unsigned").choice(Unsigned.LONG),
        block.get("placeholder").text("__debezium_unavailable_value"),
        block.get("key-schema").flag(false),
        block.get("value-schema").flag(false));
  }
}
