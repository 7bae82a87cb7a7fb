package dev.tailrace.destination.amqp;

import static dev.tailrace.change.Failure.Kind.REFUSED;
import static dev.tailrace.change.Failure.Kind.TRANSIENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Credential;
import dev.tailrace.change.TableName;
import dev.tailrace.destination.Channel;
import dev.tailrace.destination.Destination;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventConverter;
import dev.tailrace.event.EventOptions;
import dev.tailrace.event.Provenance;
import dev.tailrace.testing.ArtemisBroker;
import dev.tailrace.testing.Changes;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.KafkaBroker;
import java.net.URI;
import java.util.List;
import java.util.Map;
import org.apache.qpid.proton.message.Message;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ArtemisIT extends AmqpScenario {

  private static ArtemisBroker broker;

  @BeforeAll
  static void startBroker() {
    broker = new ArtemisBroker(KafkaBroker.QUICK);
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  @Test
  void laysOutStructuredAndBinaryEventsAsTheBindingSays() {
    String queue = broker.newQueue();
    Channel channel = open(broker.url(queue));
    for (String mode : List.of("structured", "binary")) {
      var converter =
          new EventConverter(
              Provenance.of(URI.create("sql://db/shop")),
              EventOptions.read(settings(Map.of("mode", mode)), 0));
      channel
          .send(converter.toEvents(Changes.batch(Changes.insert(Changes.table(1, "orders"), 5, 1))))
          .await()
          .atMost(PATIENCE);
    }

    List<Message> messages = broker.messages(queue, 2);
    JsonNode event = Json.parse(text(messages.getFirst()));
    Message binary = messages.getLast();
    assertThat(messages)
        .allMatch(Message::isDurable)
        .extracting(Message::getGroupId)
        .containsOnly(event.get("partitionkey").asText());
    assertThat(messages.getFirst().getContentType()).startsWith("application/cloudevents+json");
    assertThat(binary.getContentType()).isEqualTo("application/json");
    assertThat(Json.parse(text(binary))).isEqualTo(event.get("data"));
    for (String name :
        List.of("specversion", "id", "type", "source", "time", "sequence", "partitionkey")) {
      assertThat(binary.getApplicationProperties().getValue())
          .containsEntry("cloudEvents:" + name, event.get(name).asText());
    }
  }

  @Test
  void eachTableGetsAQueueThatKeepsItsEvents() {
    deliver(
        open(broker.url("cdc.{schema}.{table}")),
        event("a", "1"),
        event(new TableName("sales", "a::b#"), "b", false, "2"));

    assertThat(texts(broker.messages("cdc.public.orders", 1))).containsExactly("1");
    assertThat(texts(broker.messages("cdc.sales.a__b_", 1))).containsExactly("2");
  }

  @Test
  void logsInWithTheGroupsCredential() {
    Destination destination = amqp(broker.url(broker.newQueue()), Map.of());
    Channel wrong = open(destination, new Credential("tailrace", "hunter2"), false);

    assertThat(deliver(open(destination, ArtemisBroker.LOGIN, false), event("a", "1")).events())
        .isOne();
    assertFails(wrong.probe(), TRANSIENT, "Cannot log in", "credential");
    assertThatThrownBy(() -> deliver(wrong, event("a", "1"))).hasMessageNotContaining("hunter2");
  }

  @Test
  void stopsAtARejectedMessageOrSetsItAside() {
    String queue = broker.newQueue(20_000);
    Destination destination = amqp(broker.url(queue), Map.of());
    EncodedEvent[] events = {event("a", "x".repeat(200_000)), event("a", "after")};

    assertFails(
        open(destination, null, false).send(batch(events)), REFUSED, "too large for " + queue);
    assertThat(deliver(open(destination, null, true), events).refusals())
        .extracting(Channel.Refusal::index)
        .containsExactly(0);
    assertThat(texts(broker.messages(queue))).containsExactly("after");
  }
}
