package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Json;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import dev.tailrace.testing.Writers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Replaying the topic gives the table, whatever was killed while the writers ran.
class CrashIT extends ServiceScenario {

  @Test
  void survivesSigkill() {
    db.execute(Writers.TABLE);
    Topic topic = Servers.kafka().newTopic();
    String config = TailraceProcess.oneGroup("public.accounts", topic.url());
    var service = serve(config);
    try (var writers = new Writers(db)) {
      for (int kill = 0; kill < 4; kill++) {
        awaitFlow(service, topic, writers);
        service.close();
        service = serve(config);
      }
    }
    assertReplays(service, topic);
  }

  @ParameterizedTest(name = "home apart: {0}")
  @ValueSource(booleans = {false, true})
  void survivesRestartsAndCrashesOfPostgres(boolean homeApart) {
    TestDatabase elsewhere = db;
    PostgresServer server = ownPostgres();
    db.execute(Writers.TABLE);
    Topic topic = Servers.kafka().newTopic();
    var service =
        launch((homeApart ? elsewhere : db).url(), apartFromHome("public.accounts", topic.url()))
            .awaitReady();
    try (var writers = new Writers(db)) {
      for (String mode : List.of("fast", "immediate", "immediate")) {
        awaitFlow(service, topic, writers);
        server.stop(mode);
        server.start();
      }
      awaitFlow(service, topic, writers);
    }
    assertThat(assertReplays(service, topic).duplicates()).isZero();
    assertThat(service.log()).doesNotContain("\tat ");
  }

  @Test
  void survivesAnOutageOfTheHome() {
    var home = own(new PostgresServer());
    db.execute(Writers.TABLE);
    Topic topic = Servers.kafka().newTopic();
    var service =
        launch(home.newDatabase().url(), apartFromHome("public.accounts", topic.url()))
            .awaitReady();
    try (var writers = new Writers(db)) {
      awaitFlow(service, topic, writers);
      home.stop("immediate");
      service.awaitUntil(
          "it to hang up",
          () ->
              db.text("SELECT active FROM pg_replication_slots WHERE database = current_database()")
                  .equals("f"));
      home.start();
      awaitFlow(service, topic, writers);
    }
    assertReplays(service, topic);
  }

  @Test
  void survivesACrashOfKafkaAndStaysReady() {
    var kafka = own(new KafkaBroker(KafkaBroker.QUICK));
    db.execute(Writers.TABLE);
    Topic topic = kafka.newTopic();
    String config = TailraceProcess.oneGroup("public.accounts", topic.url());
    var first = serve(config);
    TailraceProcess second;
    try (var writers = new Writers(db)) {
      awaitFlow(first, topic, writers);
      kafka.kill();
      first.awaitLog("Cannot reach Kafka at " + kafka.address());
      assertThat(first.isReady()).isTrue();
      assertThat(first.get("/q/health/ready").body()).contains("Cannot reach Kafka");
      first.awaitUntil(
          "the lag to grow", () -> first.metric("tailrace_lag_seconds{group=\"orders\"}") > 4);
      kafka.start();
      first.awaitLog("works again");
      awaitFlow(first, topic, writers);

      kafka.kill();
      first.close();
      second = serve(config);
      kafka.start();
      awaitFlow(second, topic, writers);
    }
    assertReplays(second, topic);
    assertThat(first.log() + second.log()).doesNotContain("\tat ");
  }

  @Test
  void drainsOnSigtermSoThatNothingComesTwice() {
    db.execute(Writers.TABLE);
    Topic topic = Servers.kafka().newTopic();
    String config = TailraceProcess.oneGroup("public.accounts", topic.url());
    var service = serve(config);
    try (var writers = new Writers(db)) {
      for (int stop = 0; stop < 2; stop++) {
        awaitFlow(service, topic, writers);
        service.stop();
        assertThat(service.log()).doesNotContain("ERROR", "WARN");
        service = serve(config);
      }
    }
    assertThat(assertReplays(service, topic).duplicates()).isZero();
  }

  @Test
  void resumesInsideATransactionWithoutLosingRows() throws SQLException {
    int rows = 400_000;
    db.execute("CREATE TABLE numbers (n int PRIMARY KEY)");
    Topic topic = Servers.kafka().newTopic();
    String config = TailraceProcess.oneGroup("public.numbers", topic.url());
    var first = serve(config);
    // Rows of one COPY share their LSN.
    try (Connection connection = db.connect()) {
      TestDatabase.execute(connection, "COPY numbers FROM PROGRAM 'seq " + rows + "'");
    }
    first.awaitUntil(
        "a checkpoint inside it", () -> db.number("SELECT ordinal FROM tailrace.sources") > 0);
    first.close();
    long checkpoint = db.number("SELECT ordinal FROM tailrace.sources");

    var second = serve(config);
    second.awaitUntil(
        "the rest",
        () -> second.metric("tailrace_events_total{group=\"orders\"}") >= rows - checkpoint);

    var seen = new BitSet();
    topic.forEach(record -> seen.set(Json.parse(record.value()).at("/data/after/n").asInt()));
    assertThat(seen.cardinality()).isEqualTo(rows);
    assertThat(second.metric("tailrace_events_total{group=\"orders\"}"))
        .isEqualTo((double) (rows - checkpoint));
  }
}
