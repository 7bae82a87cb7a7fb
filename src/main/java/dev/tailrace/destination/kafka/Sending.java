package dev.tailrace.destination.kafka;

import dev.tailrace.change.Failure;
import dev.tailrace.destination.Channel;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventBatch;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToIntFunction;
import org.apache.kafka.clients.producer.BufferExhaustedException;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/// One batch on its way. It is encoded on a producer's sending thread, and acknowledgements come on
/// that producer's network thread.
///
/// No record is kept. If the producer is stopped over another record, the batch is encoded again
/// for the next one, which is given only the records that were lost or not reached.
final class Sending {

  private record Refused(String reason, int bytes) {}

  private final KafkaChannel channel;
  private final EventBatch batch;
  private final UniEmitter<? super Channel.Receipt> receipt;

  /// By their numbers in the batch: the records that earlier producers have answered for.
  private final BitSet answered = new BitSet();

  /// A barrier makes as many records when it is encoded again, even if its topic has grown.
  private final Map<String, Integer> partitions = new HashMap<>();

  private final Map<Integer, Refused> refusals = new TreeMap<>();
  private final BitSet lost = new BitSet();
  private volatile CompletableFuture<Boolean> settled = new CompletableFuture<>();
  private int reached;

  Sending(KafkaChannel channel, EventBatch batch, UniEmitter<? super Channel.Receipt> receipt) {
    this.channel = channel;
    this.batch = batch;
    this.receipt = receipt;
  }

  EventBatch batch() {
    return batch;
  }

  /// Completes when the producer has answered for every record that it was handed.
  CompletableFuture<Boolean> settled() {
    return settled;
  }

  void fail(Failure failure) {
    receipt.fail(failure);
  }

  /// Readies it for a producer. Any earlier one is closed.
  synchronized void begin() {
    answered.set(0, reached);
    answered.andNot(lost);
    lost.clear();
    reached = 0;
    settled = new CompletableFuture<>();
  }

  void handTo(Writer writer, Producer<byte[], byte[]> producer) {
    new Pass(writer, producer).run();
  }

  private synchronized void lose(int number) {
    lost.set(number);
  }

  private synchronized void setAside(int index, int bytes, Failure refusal) {
    refusals.putIfAbsent(index, new Refused(refusal.getMessage(), bytes));
  }

  /// @return null if a record was lost
  private synchronized Channel.@Nullable Receipt receiptFor(int events, long bytes) {
    if (!lost.isEmpty()) {
      return null;
    }
    return new Channel.Receipt(
        (long) events - refusals.size(),
        bytes - refusals.values().stream().mapToLong(Refused::bytes).sum(),
        refusals.entrySet().stream()
            .map(entry -> new Channel.Refusal(entry.getKey(), entry.getValue().reason()))
            .toList());
  }

  /// The batch's way through one producer.
  private final class Pass {

    private final Writer writer;
    private final Producer<byte[], byte[]> producer;
    private final KafkaRecords records = channel.records();
    private final ToIntFunction<String> partitionCounts;
    private final Thread sender = Thread.currentThread();

    /// The records that are not answered, and one more until all have been sent.
    private final AtomicInteger outstanding = new AtomicInteger(1);

    private @Nullable Exception turnedDown;
    private boolean whole;
    private int events;
    private long bytes;

    Pass(Writer writer, Producer<byte[], byte[]> producer) {
      this.writer = writer;
      this.producer = producer;
      this.partitionCounts =
          name -> partitions.computeIfAbsent(name, topic -> producer.partitionsFor(topic).size());
    }

    void run() {
      try {
        var runs = batch.runs();
        while (runs.hasNext() && !channel.outbox().hasEnded()) {
          runs.next().forEach(this::send);
        }
        whole = !runs.hasNext();
      } finally {
        countDown();
      }
    }

    private void send(EncodedEvent event) {
      int size = event.body().length;
      records.forEach(event, partitionCounts, record -> send(record, size));
      events++;
      bytes += size;
    }

    private void send(ProducerRecord<byte[], byte[]> record, int size) {
      int number = reached;
      if (!answered.get(number)) {
        int index = events;
        byte[] key = record.key();
        outstanding.incrementAndGet();
        try {
          var _ =
              producer.send(
                  record,
                  (_, error) -> {
                    if (error == null) {
                      countDown();
                    } else {
                      failed(error, number, index, key, size);
                    }
                  });
        } catch (KafkaException | IllegalStateException e) {
          throw broken(e);
        }
        if (turnedDown != null) {
          throw stopAt(turnedDown, key);
        }
      }
      reached = number + 1;
    }

    private void failed(Exception error, int number, int index, byte @Nullable [] key, int size) {
      if (channel.setsAside() && KafkaFailures.isRefusal(error)) {
        setAside(index, size, channel.failures().explain(error, key));
      } else if (Thread.currentThread().equals(sender)) {
        turnedDown = error; // It was never queued, so it is enough to send nothing after it.
      } else {
        writer.halt();
        lose(number);
        // A plain KafkaException says that the producer was stopped, or that another record in the
        // same request was invalid.
        if (error.getClass() != KafkaException.class) {
          channel.blame(channel.failures().explain(error, key));
        } else if (writer.isClogged()) {
          channel.blame(channel.failures().stuck());
        } else {
          channel.outbox().wake();
        }
      }
      countDown();
    }

    private RuntimeException stopAt(Exception error, byte @Nullable [] key) {
      if (error instanceof BufferExhaustedException full) {
        writer.stopAsClogged();
        return full;
      }
      return channel.failures().explain(error, key);
    }

    /// A producer that throws is either stopped already, or beyond use.
    private RuntimeException broken(RuntimeException error) {
      if (writer.isStopped()) {
        return error;
      }
      writer.stop();
      return channel.failures().explain(error, null);
    }

    private void countDown() {
      if (outstanding.decrementAndGet() == 0) {
        Channel.Receipt complete = whole ? receiptFor(events, bytes) : null;
        if (complete != null) {
          channel.acknowledged(Sending.this);
        }
        settled.complete(true);
        if (complete != null) {
          receipt.complete(complete);
        }
      }
    }
  }
}
