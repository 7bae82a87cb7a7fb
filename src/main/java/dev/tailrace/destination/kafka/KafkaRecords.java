package dev.tailrace.destination.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.TableName;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventBatch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.ToIntFunction;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.jspecify.annotations.Nullable;

/// Lays events into Kafka records. Only naming topics is for more than one thread at a time.
final class KafkaRecords {

  private final TopicTemplate template;
  private final boolean tombstones;
  private final Map<TableName, String> topics = new ConcurrentHashMap<>();
  private final Map<String, List<Header>> contentTypes = new HashMap<>();
  private final Map<String, String> headerNames = new HashMap<>();

  KafkaRecords(Route route) {
    this.template = route.topic();
    this.tombstones = route.options().tombstones();
  }

  String topicOf(TableName table) {
    return template.isFixed() ? template.text() : topics.computeIfAbsent(table, template::topicOf);
  }

  Set<String> topicsOf(EventBatch batch) {
    return template.isFixed()
        ? Set.of(template.text())
        : batch.tables().stream().map(this::topicOf).collect(Collectors.toSet());
  }

  /// Gives an event's record, a copy for each partition if it is a barrier, and any tombstone.
  ///
  /// @param partitions counts a topic's
  void forEach(
      EncodedEvent event,
      ToIntFunction<String> partitions,
      Consumer<ProducerRecord<byte[], byte[]>> action) {
    if (event.barrier()) {
      int count = partitions.applyAsInt(topicOf(event.table()));
      for (int partition = 0; partition < count; partition++) {
        action.accept(of(event, partition));
      }
    } else {
      action.accept(of(event, null));
      if (tombstones && event.endsKey() && event.key() != null) {
        action.accept(tombstoneOf(event));
      }
    }
  }

  /// @param partition null to leave it to the key
  @SuppressWarnings("NullAway")
  private ProducerRecord<byte[], byte[]> of(EncodedEvent event, @Nullable Integer partition) {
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
  private ProducerRecord<byte[], byte[]> tombstoneOf(EncodedEvent event) {
    return new ProducerRecord<>(topicOf(event.table()), event.key(), null);
  }
}
