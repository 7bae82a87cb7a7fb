package dev.tailrace.service;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.RegistryStandIn;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;

/// Flat rows, and Avro with a registry.
class RecordsIT extends ServiceScenario {
  private final Topic topic = Servers.kafka().newTopic();

  @Test
  void sendsFlatRowsWithTombstonesOrMarks() {
    db.execute(ORDERS);
    TailraceProcess service =
        serve(
            TailraceProcess.oneGroup("public.orders", topic.url(), "flat: true")
                + "  marked: {tables: [public.orders], destination: 'stdout:', flat: marked}\n");

    db.execute(
        "INSERT INTO orders VALUES (1, 'a')",
        "UPDATE orders SET note = NULL",
        "DELETE FROM orders");

    assertThat(records(service, 3))
        .extracting(record ->
            record.key()
                + " "
                + (record.value() == null ? null : new String(record.value(), UTF_8)))
        .containsExactly(
            "{\"id\":1} {\"id\":1,\"note\":\"a\"}",
            "{\"id\":1} {\"id\":1,\"note\":null}",
            "{\"id\":1} null");
    assertThat(events(service, 3))
        .isEqualTo(
            json(
                """
                {"id":1,"note":"a","__deleted":"false"}
                {"id":1,"note":null,"__deleted":"false"}
                {"id":1,"note":null,"__deleted":"true"}
                """));
  }

  @Test
  void registersASchemaForEachShapeOfATableAndWaitsForTheRegistry() {
    db.execute(
        "CREATE TABLE orders (id int PRIMARY KEY, total numeric(6,2), at timestamptz, tags text[])");
    var registry =
        own(
            new RegistryStandIn(
                "Basic " + Base64.getEncoder().encodeToString("cdc:pässword".getBytes(UTF_8))));
    TailraceProcess service =
        serve(
            "credentials: {registry: {identity: cdc, secret: pässword}}\n"
                + TailraceProcess.oneGroup(
                    "public.orders",
                    topic.url(),
                    "format: avro",
                    "registry: {url: '" + registry.server().url("") + "', credential: registry}"));

    db.execute("INSERT INTO orders VALUES (1, -1.5, '1970-01-01 00:00:01+00', '{a,NULL}')");
    GenericRecord first =
        (GenericRecord) registry.read(records(service, 1).getFirst().value()).get("after");
    assertThat(new BigInteger(((ByteBuffer) first.get("total")).array())).isEqualTo(-150);
    assertThat(first.get("at")).isEqualTo(1_000_000L);
    assertThat(first.get("tags")).hasToString("[a, null]");

    registry.server().stop();
    db.execute(
        "ALTER TABLE orders DROP total, DROP at, DROP tags, ADD n int NOT NULL DEFAULT 0",
        "UPDATE orders SET n = 2");
    service.awaitLog("Cannot reach the registry");
    registry.server().start();
    assertThat(registry.read(records(service, 2).getLast().value()).get("after"))
        .hasToString("{\"id\": 1, \"n\": 2}");

    db.execute("ALTER TABLE orders ALTER n TYPE text", "UPDATE orders SET n = 'x'");
    service.awaitLog("compatibility to NONE");
    assertThat(topic.size()).isEqualTo(2);
    registry.lenient = true;
    service.api().ok("POST groups/orders/resume");
    assertThat(registry.read(records(service, 3).getLast().value()).get("after"))
        .hasToString("{\"id\": 1, \"n\": \"x\"}");
    assertThat(service.log()).doesNotContain("pässword");
  }

  @Test
  void keepsTheIdOfAKeySchemaThatDebeziumRegistered() {
    db.execute(ORDERS);
    var registry = own(new RegistryStandIn(null));
    String name = topic.name() + ".public.orders";
    int id =
        registry.register(
            name + "-key",
            new Schema.Parser()
                .parse(
                    """
                    {"type": "record", "name": "Key", "namespace": "%s", "doc": "theirs",
                     "fields": [{"name": "id", "type": "int"}]}\
                    """
                        .formatted(name)));
    Topic each = Servers.kafka().newTopic(name, Map.of());
    TailraceProcess service =
        serve(
            TailraceProcess.oneGroup(
                "public.orders",
                topic.url() + ".{schema}.{table}",
                "format: debezium",
                "debezium: {name: " + topic.name() + "}",
                "registry: {url: '" + registry.server().url("") + "'}"));

    db.execute("INSERT INTO orders VALUES (1, 'a')");

    service.awaitUntil("the event", () -> each.size() == 1);
    each.forEach(record -> {
      assertThat(record.key().getBytes(UTF_8)).containsExactly(0, 0, 0, 0, id, 2);
      GenericRecord value = registry.read(record.value());
      assertThat(value.get("op") + " " + value.get("after"))
          .isEqualTo("c {\"id\": 1, \"note\": \"a\"}");
    });
    assertThat(registry.subjects()).containsExactlyInAnyOrder(name + "-key", name + "-value");
  }

  private List<ConsumerRecord<String, byte[]>> records(TailraceProcess service, int count) {
    service.awaitUntil(count + " records", () -> topic.size() >= count);
    var records = new ArrayList<ConsumerRecord<String, byte[]>>();
    topic.forEach(records::add);
    assertThat(records).hasSize(count);
    return records;
  }
}
