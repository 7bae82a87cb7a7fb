package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Json;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.Replay;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import io.cloudevents.CloudEvent;
import io.cloudevents.kafka.CloudEventDeserializer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

class KafkaIT extends ServiceScenario {

  private final KafkaBroker kafka = Servers.kafka();

  @Test
  void theSdkReadsTheSameEventsInBothModes() {
    db.execute(ORDERS, "CREATE TABLE \"журнал 1\" (doc jsonb)");
    Topic structured = kafka.newTopic();
    Topic binary = kafka.newTopic();
    var service =
        serve(
            """
            groups:
              structured: {tables: ["public.*"], destination: "%s"}
              binary: {tables: ["public.*"], destination: "%s", mode: binary, kafka: {compression.type: zstd}}
            """
                .formatted(structured.url(), binary.url()));
    db.execute(
        "INSERT INTO orders SELECT i, 'é \"' || i FROM generate_series(1, 100) i",
        "UPDATE orders SET note = NULL",
        "UPDATE orders SET id = -id",
        "DELETE FROM orders",
        "INSERT INTO \"журнал 1\" VALUES ('{\"a\": [1]}')",
        "TRUNCATE orders");
    int records = 501 + KafkaBroker.PARTITIONS;
    service.awaitUntil(
        "every record", () -> structured.size() == records && binary.size() == records);

    var read = new ArrayList<Map<String, List<Object>>>();
    for (Topic topic : List.of(structured, binary)) {
      var events = new HashMap<String, List<Object>>();
      topic.forEach(
          new CloudEventDeserializer(),
          record -> events.put(record.partition() + record.value().getId(), content(record)));
      read.add(events);
    }

    assertThat(read.getFirst()).hasSize(records).isEqualTo(read.getLast());
    structured.forEach(record ->
        assertThat(record.headers().lastHeader("content-type").value())
            .asString()
            .isEqualTo("application/cloudevents+json"));
    binary.forEach(record -> assertThat(Json.parse(record.value()).has("operation")).isTrue());
  }

  @Test
  void namesTopicsAfterTables() {
    db.execute(ORDERS, "CREATE TABLE \"Order lines\" (id int)");
    String prefix = db.name() + ".";
    var service =
        serve(
            TailraceProcess.oneGroup(
                "\"public.*\"", new Topic(kafka, prefix + "{schema}.{table}").url()));
    db.execute("INSERT INTO orders VALUES (1, 'a'); INSERT INTO \"Order lines\" VALUES (1), (2)");
    service.awaitUntil(
        "three events", () -> service.metric("tailrace_events_total{group=\"orders\"}") == 3);

    assertThat(new Topic(kafka, prefix + "public.orders").size()).isEqualTo(1);
    assertThat(new Topic(kafka, prefix + "public.Order_lines").size()).isEqualTo(2);
  }

  @Test
  void aRefusedEventStopsOnlyItsGroupAndIsNotLost() {
    db.execute(ORDERS);
    Topic small = kafka.newTopic(db.name() + "-small", Map.of("max.message.bytes", "20000"));
    Topic large = kafka.newTopic();
    String config =
        """
        groups:
          picky: {tables: public.orders, destination: "%s"}
          easy: {tables: public.orders, destination: "%s"}
        """;
    var service = serve(config.formatted(small.url(), large.url()));
    db.execute(
        "INSERT INTO orders SELECT 1, string_agg(md5(i::text), '') FROM generate_series(1, 5000) i",
        "UPDATE orders SET note = 'short'",
        "DELETE FROM orders");
    service.awaitLog("refuses the event for public.orders[1]");
    db.execute("INSERT INTO orders VALUES (2, 'later')");
    service.awaitUntil("the other group", () -> large.size() == 4);
    assertThat(small.size()).isZero();
    assertThat(service.isReady()).isTrue();
    service.stop();

    Topic mended = kafka.newTopic();
    serve(config.formatted(mended.url(), large.url()))
        .awaitUntil("the held events", () -> mended.size() == 4);

    assertThat(Replay.of(mended).gives(db, "orders")).isTrue();
    assertThat(large.size()).isEqualTo(4);
  }

  @Test
  void aTransactionOfFiveMillionRowsPassesThroughASmallHeap() {
    db.execute("CREATE TABLE numbers (n int, note text)");
    Topic topic = kafka.newTopic();
    var service =
        own(new TailraceProcess(
                db.url(),
                TailraceProcess.oneGroup("public.numbers", topic.url()),
                TailraceProcess.TUNED))
            .awaitReady();
    db.execute(
        "INSERT INTO numbers SELECT i, 'row number ' || i FROM generate_series(1, 5000000) i");

    service.awaitUntil("every row", () -> topic.size() == 5_000_000);

    assertThat(service.process().info().arguments().orElseThrow()).contains("-Xmx84m");
    assertThat(service.log()).doesNotContain("ERROR", "WARN");
    topic.delete();
    db.execute("DROP TABLE numbers");
  }

  private static List<Object> content(ConsumerRecord<String, CloudEvent> record) {
    CloudEvent event = record.value();
    assertThat(record.key()).isEqualTo(event.getExtension("partitionkey"));
    return List.of(
        event.getSpecVersion(),
        event.getType(),
        event.getSource(),
        event.getTime(),
        event.getDataContentType(),
        event.getExtension("sequence"),
        record.key(),
        Json.parse(event.getData().toBytes()));
  }
}
