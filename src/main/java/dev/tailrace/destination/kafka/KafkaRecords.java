package dev.tailrace.destination.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.TableName;
import dev.tailrace.event.EncodedEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/// Lays events into Kafka records. Only [#topicOf] is for more than one thread at a time.
final class KafkaRecords {

  private final TopicTemplate template;
  private final Map<TableName, String> topics = new ConcurrentHashMap<>();
  private final Map<String, List<Header>> contentTypes = new HashMap<>();
  private final Map<String, String> headerNames = new HashMap<>();

  KafkaRecords(TopicTemplate template) {
    this.template = template;
  }

  String topicOf(TableName table) {
    return template.isFixed() ? template.text() : topics.computeIfAbsent(table, template::topicOf);
  }

  /// @param partition null to leave it to the key
  @SuppressWarnings("NullAway")
  ProducerRecord<byte[], byte[]> of(EncodedEvent event, @Nullable Integer partition) {
    if (event.isTombstone()) {
      return tombstoneOf(event);
    }
    List<Header> headers =
        contentTypes.computeIfAbsent(
            event.contentType(),
            type -> List.of(new RecordHeader("content-type", type.getBytes(UTF_8))));
    var record =
        new ProducerRecord<>(topicOf(event.table()), partition, event.key(), event.body(), headers);
    for (EncodedEvent.Attribute attribute : event.attributes()) {
      record
          .headers()
          .add(
              headerNames.computeIfAbsent(attribute.name(), name -> "ce_" + name),
              attribute.value());
    }
    return record;
  }

  /// A record without a value, which lets compaction remove the event's key.
  ProducerRecord<byte[], byte[]> tombstoneOf(EncodedEvent event) {
    return new ProducerRecord<>(topicOf(event.table()), event.key(), null);
  }
}
