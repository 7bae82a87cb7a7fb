package dev.tailrace.destination.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.TableName;
import dev.tailrace.destination.Channel;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventBatch;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.Topic;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KafkaChannelIT {
  private static final TableName ORDERS = new TableName("public", "orders");

  /// No record of the batch is then in flight, so no callback tells the channel.
  @Test
  void sendsABatchAgainWhoseSharedProducerIsStoppedBeforeItsFirstRecord() {
    Topic topic = Servers.kafka().newTopic();
    var settings = new ProducerSettings(Map.of("bootstrap.servers", Servers.kafka().address()));
    var route =
        new Route(
            "orders",
            "Kafka",
            new TopicTemplate(topic.name()),
            TopicOptions.EXISTING,
            "",
            new Standing());
    Cluster cluster = Cluster.join(settings);
    IntStream.range(0, Cluster.OWN_PRODUCERS).forEach(_ -> cluster.claimOwnProducer());
    Writer shared = cluster.sharedWriter(Sizing.of(1, true), false);
    Vertx vertx = Vertx.vertx();

    try (var channel = KafkaChannel.open(route, settings, new Channel.Terms(vertx, null, false))) {
      Channel.Receipt receipt =
          channel
              .send(
                  oneEventAfter(() -> {
                    shared.stop();
                    shared.closed().join();
                  }))
              .await()
              .atMost(Duration.ofSeconds(30));

      assertThat(shared.isStopped()).isTrue();
      assertThat(receipt.events()).isEqualTo(1);
      assertThat(topic.size()).isEqualTo(1);
    } finally {
      cluster.leave(false);
      vertx.closeAndAwait();
    }
  }

  private static EventBatch oneEventAfter(Runnable whileEncoding) {
    return new EventBatch() {
      @Override
      public Iterator<List<EncodedEvent>> runs() {
        whileEncoding.run();
        return List.of(
                List.of(
                    new EncodedEvent(
                        ORDERS, null, false, false, List.of(), "text/plain", new byte[1])))
            .iterator();
      }

      @Override
      public Set<TableName> tables() {
        return Set.of(ORDERS);
      }

      @Override
      public boolean urgent() {
        return true;
      }
    };
  }
}
