package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

/// Takes a record, a member at a time and in the order of its schema. A method that writes a value
/// returns true, as a [FieldType.Conversion] does. Not thread-safe.
sealed interface Sink permits JsonSink, AvroSink {
  /// Says what the next value is.
  Sink member(FieldType.Member member);

  /// Says that the next value is an array's.
  Sink item();

  /// Returns false if the value is not optional.
  boolean absent();

  void open();

  void close();

  void startArray();

  void endArray();

  boolean bool(boolean value);

  boolean whole(long value);

  boolean single(float value);

  boolean real(double value);

  boolean text(byte[] utf8, int start, int end);

  boolean bytes(byte[] value);

  default boolean text(byte[] utf8) {
    return text(utf8, 0, utf8.length);
  }

  default boolean text(String value) {
    return text(value.getBytes(UTF_8));
  }
}
