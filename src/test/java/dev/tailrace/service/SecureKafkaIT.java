package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.AwsEnvironment;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.MskIamModule;
import dev.tailrace.testing.SecureKafka;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Logins over TLS, topic creation, and Event Hubs' Kafka endpoint as far as a broker can stand in
/// for it.
class SecureKafkaIT extends ServiceScenario {
  private static SecureKafka kafka;

  @BeforeAll
  static void startBroker() {
    kafka = new SecureKafka();
  }

  @AfterAll
  static void endBroker() {
    kafka.close();
  }

  @Test
  void logsInByEachMechanismAndTakesARotatedSecret(@TempDir Path folder) {
    db.execute(ORDERS);
    Path secret = Machine.write(folder.resolve("secret"), "planted-wrong\n");
    var groups = new StringBuilder();
    var topics = new ArrayList<Topic>();
    Map.of("PLAIN", "user", "SCRAM-SHA-512", "user", "OAUTHBEARER", "client")
        .forEach((mechanism, credential) -> {
          topics.add(kafka.broker.newTopic());
          groups.append(
"""
%s:
  tables: public.orders
  destination: kafka://127.0.0.1:%d,%s/%s
  credential: %s
  kafka: {sasl.mechanism: %1$s, ssl.truststore.type: PEM, ssl.truststore.location: "%s", sasl.oauthbearer.token.endpoint.url: "%s"}
"""
                  .formatted(
                      mechanism,
                      Machine.freePort(),
                      kafka.address(),
                      topics.getLast().name(),
                      credential,
                      kafka.certificate.file(),
                      kafka.tokenUrl("/token"))
                  .indent(2));
        });
    var service =
        serve(
"""
credentials:
  user: {identity: cdc, file: "%s"}
  client: {identity: app, secret: "${CLIENT_SECRET}"}
groups:
"""
                    .formatted(secret)
                + groups,
            Map.of("CLIENT_SECRET", SecureKafka.CLIENT_SECRET));
    db.execute("INSERT INTO orders VALUES (1, 'a')");
    service.awaitLog("Group PLAIN is retrying. Cannot log in");
    service.awaitLog("Group SCRAM-SHA-512 is retrying. Cannot log in");

    Machine.write(secret, SecureKafka.PASSWORD + "\r\n");

    service.awaitUntil("each topic", () -> topics.stream().allMatch(topic -> topic.size() == 1));
    assertThat(service.log() + service.api().ok("GET errors")).doesNotContain("planted", "\tat ");
  }

  @Test
  void sendsToEventHubsByEachLoginWithinItsLimits() {
    db.execute(ORDERS);
    String endpoint = kafka.tokenUrl("");
    var hubs = new ArrayList<Topic>();
    var groups = new StringBuilder();
    Map.of(
            "shared-key",
            "credential: key, eventhubs: {",
            "client-secret",
            "credential: client, eventhubs: {tenant: shop, token-endpoint: '" + endpoint + "', ",
            "managed-identity",
            "eventhubs: {token-endpoint: '" + endpoint + "', ")
        .forEach((auth, settings) -> {
          hubs.add(kafka.broker.newTopic());
          groups.append(
              "  %s: {tables: public.orders, destination: 'eventhubs://%s/%s', max-message-kb: 1024, %sauth: %1$s, ca-file: '%s'}}\n"
                  .formatted(
                      auth,
                      kafka.address(),
                      hubs.getLast().name(),
                      settings,
                      kafka.certificate.file()));
        });
    // With these two variables the identity library itself knows no other address than the test's.
    var service =
        serve(
            "credentials:\n  key: {secret: '%s'}\n  client: {identity: app, secret: %s}\ngroups:\n%s"
                .formatted(SecureKafka.CONNECTION_STRING, SecureKafka.CLIENT_SECRET, groups),
            Map.of("IDENTITY_ENDPOINT", kafka.tokenUrl("/identity"), "IDENTITY_HEADER", "header"));

    // One event of three segments, then several requests' worth of small ones.
    db.execute(
        "INSERT INTO orders VALUES (0, repeat('x', 2500000))",
        "INSERT INTO orders SELECT i, repeat('y', 1000) FROM generate_series(1, 5000) i");

    service.awaitUntil("each hub", () -> hubs.stream().allMatch(hub -> hub.size() == 5003));
    hubs.forEach(hub -> assertThat(kafka.broker.compressions(hub.name())).containsExactly("none"));
    assertThat(service.log()).doesNotContain("planted", "ERROR", "\tat ");
  }

  @Test
  void createsTopicsOnlyIfAskedAndSendsTombstones() {
    db.execute(ORDERS);
    var made = new Topic(kafka.broker, db.name() + ".made");
    var awaited = new Topic(kafka.broker, db.name() + ".awaited");
    var two = new Topic(kafka.broker, db.name() + ".two");
    var service =
        serve(
"""
groups:
  made: {tables: public.orders, destination: "%s", topic: {tombstones: true}}
  awaited: {tables: public.orders, destination: "%s", topic: {create: false}}
  two: {tables: public.orders, destination: "%s", topic: {partitions: 2, replication: 1}}
"""
                .formatted(made.url(), awaited.url(), two.url()));
    db.execute("INSERT INTO orders VALUES (1, 'a')", "DELETE FROM orders");
    service.awaitLog("has no topic " + awaited.name());
    kafka.broker.newTopic(awaited.name(), Map.of());

    service.awaitUntil(
        "each group",
        () ->
            Stream.of("made", "awaited", "two")
                .allMatch(group -> service.api().group(group).get("events").asInt() == 2));
    var records = new ArrayList<String>();
    made.forEach(record -> records.add(record.key() + (record.value() == null ? " gone" : "")));
    assertThat(records)
        .containsExactly("public.orders[1]", "public.orders[1]", "public.orders[1] gone");
    assertThat(awaited.size()).isEqualTo(2);
    assertThat(
            Machine.unchecked(() ->
                    kafka.broker.admin().describeTopics(List.of(two.name())).allTopicNames().get())
                .get(two.name())
                .partitions())
        .hasSize(2);
  }

  @Test
  void logsInToMskByIam() {
    db.execute(ORDERS);
    Topic topic = kafka.broker.newTopic();
    var service =
        serve(
            TailraceProcess.oneGroup(
                "public.orders",
                "kafka://" + kafka.address() + "/" + topic.name(),
                "kafka: {sasl.mechanism: AWS_MSK_IAM, ssl.truststore.type: PEM, ssl.truststore.location: '%s'}"
                    .formatted(kafka.certificate.file())),
            AwsEnvironment.with(
                Map.of(
                    "AWS_ACCESS_KEY_ID",
                    MskIamModule.ACCESS_KEY,
                    "AWS_SECRET_ACCESS_KEY",
                    "planted")));
    db.execute("INSERT INTO orders VALUES (1, 'a')");
    service.awaitUntil("the event", () -> topic.size() == 1);
    assertThat(service.log()).doesNotContain("planted", "ERROR", "\tat ");
  }
}
