package dev.tailrace.event;

import dev.tailrace.change.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// An event, or one segment of it, as a destination sends it. Nobody changes its arrays.
///
/// @param key orders the event: those with one key are delivered in turn. Null asks for no order.
/// @param barrier whether it concerns every key of its table, as a TRUNCATE does
/// @param endsKey whether its key names one row, which no longer exists after this event
/// @param attributes what goes into headers. In structured mode there are none, but for those that
///   `ces-avro` has no field for.
@SuppressWarnings("ArrayRecordComponent")
public record EncodedEvent(
    TableName table,
    byte @Nullable [] key,
    boolean barrier,
    boolean endsKey,
    List<Attribute> attributes,
    String contentType,
    byte[] body) {

  /// A CloudEvents attribute, without any protocol's prefix, and its value in UTF-8.
  public record Attribute(String name, byte[] value) {}

  /// Kafka's record with a key and no value.
  static EncodedEvent tombstone(TableName table, byte @Nullable [] key) {
    return new EncodedEvent(table, key, false, false, List.of(), "", new byte[0]);
  }

  public boolean isTombstone() {
    return contentType.isEmpty();
  }
}
