package dev.tailrace.testing;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;

public record Topic(KafkaBroker broker, String name) {

  public String url() {
    return "kafka://" + broker.address() + "/" + name;
  }

  public long size() {
    return broker.size(partitions());
  }

  /// A consumer of every partition, from its start.
  public <V> KafkaConsumer<String, V> consumer(Deserializer<V> values) {
    var consumer =
        new KafkaConsumer<>(
            Map.<String, Object>of(
                "bootstrap.servers",
                broker.address(),
                "auto.offset.reset",
                "earliest",
                "isolation.level",
                "read_committed",
                "max.poll.records",
                10_000),
            new StringDeserializer(),
            values);
    consumer.assign(partitions());
    return consumer;
  }

  /// Reads what the topic holds now, each partition in order.
  public <V> void forEach(Deserializer<V> values, Consumer<ConsumerRecord<String, V>> action) {
    var consumer = consumer(values);
    try {
      var ends = consumer.endOffsets(partitions());
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        consumer.poll(Duration.ofMillis(100)).forEach(action);
      }
    } finally {
      consumer.close(CloseOptions.timeout(Duration.ZERO));
    }
  }

  public void forEach(Consumer<ConsumerRecord<String, byte[]>> action) {
    forEach(new ByteArrayDeserializer(), action);
  }

  public void delete() {
    Machine.unchecked(() -> broker.admin().deleteTopics(List.of(name)).all().get());
  }

  private List<TopicPartition> partitions() {
    return IntStream.range(0, KafkaBroker.PARTITIONS)
        .mapToObj(index -> new TopicPartition(name, index))
        .toList();
  }
}
