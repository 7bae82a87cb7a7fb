package dev.tailrace.destination.kafka;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.destination.Channel;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventBatch;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/// One of Kafka's transactions: whole batches, less what was sent before, and the new [Watermark].

final class KafkaTransaction {
  private final KafkaRecords records;
  private final KafkaFailures failures;
  private final String id;
  private final AtomicReference<@Nullable Failure> failure = new AtomicReference<>();
  private Watermark watermark;

  /// A topic that it has written to, since an offset has to belong to one.
  private @Nullable String anchor;

  KafkaTransaction(KafkaRecords records, KafkaFailures failures, String id, Watermark from) {
    this.records = records;
    this.failures = failures;
    this.id = id;
    this.watermark = from;
  }

  /// @return what holds once it has committed
  Channel.Receipt add(EventBatch batch, Producer<byte[], byte[]> producer) {
    // A change may be several events, but never is in two batches.
    Watermark before = watermark;
    Position last = before.last().position();
    long micros = before.last().latestCommitMicros();
    long events = 0;
    long bytes = 0;
    for (var runs = batch.runs(); runs.hasNext(); ) {
      for (EncodedEvent event : runs.next()) {
        if (event.place() instanceof Checkpoint place) {
          if (before.covers(place)) {
            continue;
          }
          last = place.position();
          micros = Math.max(micros, place.latestCommitMicros());
        }
        if (anchor == null) {
          anchor = records.topicOf(event.table());
          producer.beginTransaction();
        }
        records.forEach(
            event, topic -> producer.partitionsFor(topic).size(), record -> send(record, producer));
        events++;
        bytes += event.body().length;
      }
    }
    watermark = new Watermark(before.commits() + 1, new Checkpoint(last, micros));
    return new Channel.Receipt(events, bytes, List.of());
  }

  /// Kafka offers no other way to name a consumer group than to run a consumer.
  @SuppressWarnings("removal")
  void commit(Producer<byte[], byte[]> producer) {
    if (anchor != null) {
      producer.sendOffsetsToTransaction(
          Map.of(new TopicPartition(anchor, 0), watermark.asOffset()),
          new ConsumerGroupMetadata(id));
      producer.commitTransaction();
    }
  }

  void abort(Producer<byte[], byte[]> producer) {
    if (anchor != null) {
      producer.abortTransaction();
    }
  }

  Watermark watermark() {
    return watermark;
  }

  /// The first record's failure. The producer's later errors say only that there was one.
  @Nullable Failure failure() {
    return failure.get();
  }

  private void send(ProducerRecord<byte[], byte[]> record, Producer<byte[], byte[]> producer) {
    byte[] key = record.key();
    var _ =
        producer.send(
            record,
            (_, error) -> {
              if (error != null && failure.get() == null) {
                failure.compareAndSet(null, failures.explain(error, key));
              }
            });
  }
}
