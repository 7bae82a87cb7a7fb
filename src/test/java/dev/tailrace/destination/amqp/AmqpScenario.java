package dev.tailrace.destination.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.destination.Channel;
import dev.tailrace.destination.Channel.Receipt;
import dev.tailrace.destination.Destination;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventBatch;
import dev.tailrace.settings.Settings;
import dev.tailrace.testing.ArtemisBroker;
import dev.tailrace.testing.Batch;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.proton.message.Message;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/// Drives channels in this process, with made-up events.
abstract class AmqpScenario {

  static final TableName ORDERS = new TableName("public", "orders");
  static final Duration PATIENCE = Duration.ofSeconds(20);

  static Vertx vertx;

  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @BeforeAll
  static void startVertx() {
    vertx = Vertx.vertx();
  }

  @AfterAll
  static void stopVertx() {
    vertx.close().await().atMost(PATIENCE);
  }

  @AfterEach
  void closeWhatWasOpened() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  Channel open(Destination destination, Credential credential, boolean setAside) {
    return closing(destination.open(new Channel.Terms(vertx, credential, setAside)));
  }

  Channel open(String url) {
    return open(amqp(url, Map.of()), null, false);
  }

  static Destination amqp(String url, Map<String, Object> own) {
    return new AmqpDestination("orders", settings(Map.of("destination", url, "amqp", own)));
  }

  static Settings settings(Map<String, Object> group) {
    return new Settings(new ObjectMapper().valueToTree(group));
  }

  static EncodedEvent event(String key, String body) {
    return event(ORDERS, key, false, body);
  }

  static EncodedEvent event(TableName table, String key, boolean barrier, String body) {
    return new EncodedEvent(
        table,
        key == null ? null : key.getBytes(UTF_8),
        barrier,
        false,
        List.of(),
        "application/cloudevents+json",
        body.getBytes(UTF_8));
  }

  static EventBatch batch(EncodedEvent... events) {
    return batch(() -> List.of(List.of(events)).iterator());
  }

  static EventBatch batch(Iterable<List<EncodedEvent>> runs) {
    return new Batch(runs, Set.of(ORDERS), true);
  }

  static Receipt deliver(Channel channel, EncodedEvent... events) {
    return channel.send(batch(events)).await().atMost(PATIENCE);
  }

  static void assertFails(Uni<?> attempt, Failure.Kind kind, String... parts) {
    assertThatThrownBy(() -> attempt.await().atMost(PATIENCE))
        .isInstanceOfSatisfying(
            Failure.class,
            failure -> assertThat(failure.kind()).as(failure.getMessage()).isEqualTo(kind))
        .hasMessageContainingAll(parts);
  }

  static String text(Message message) {
    return new String(ArtemisBroker.body(message), UTF_8);
  }

  static List<String> texts(List<Message> messages) {
    return messages.stream().map(AmqpScenario::text).toList();
  }

  static ConditionFactory await() {
    return Awaitility.await().atMost(PATIENCE).pollInterval(Duration.ofMillis(10));
  }
}
