package dev.tailrace.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.shyiko.mysql.binlog.event.Event;
import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.Debezium;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.TestDatabase;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;

/// Debezium on Kafka Connect in standalone mode, tuned for the goal.
final class DebeziumReader implements Reader {

  @Override
  public String name() {
    return "debezium";
  }

  @Override
  public Prepared prepare(
      AnyDatabase database,
      TestDatabase postgres,
      KafkaBroker kafka,
      String table,
      String run,
      Goal goal) {
    var debezium = new Debezium(run, database, database.schema() + "." + table, kafka);
    debezium.worker.putAll(
        Map.of(
            "producer.acks",
            "all",
            "producer.batch.size",
            "524288",
            "producer.linger.ms",
            goal == Goal.LATENCY ? "0" : "20",
            "producer.compression.type",
            "lz4"));
    debezium.connector.putAll(
        Map.of(
            "snapshot.mode",
            goal == Goal.SNAPSHOT ? "initial" : "no_data",
            "tombstones.on.delete",
            "false",
            "statistics.metrics.enabled",
            "false",
            "max.batch.size",
            "8192",
            "max.queue.size",
            "32768",
            "poll.interval.ms",
            goal == Goal.LATENCY ? "1" : "10"));
    if (database instanceof TestDatabase) {
      database.execute(
          "CREATE PUBLICATION %s FOR TABLE %s".formatted(run, table),
          "SELECT pg_create_logical_replication_slot('%s', 'pgoutput')".formatted(run));
    } else {
      debezium.worker.put("offset.flush.interval.ms", "100");
      debezium.startReading(database).awaitOffsets().stop();
      debezium.worker.remove("offset.flush.interval.ms");
    }
    return new Prepared(
        kafka.newTopic(run + "." + database.schema() + "." + table, BROKER_TIME),
        () -> debezium.start(List.of("-Xmx2g", "-XX:+UseParallelGC")));
  }

  @Override
  public Event parse(byte[] value) {
    JsonNode message = Json.parse(value);
    char operation =
        switch (message.get("op").asText()) {
          case "c", "r" -> 'I';
          case "u" -> 'U';
          case "d" -> 'D';
          default -> '?';
        };
    return new Event(
        operation,
        message.get(operation == 'D' ? "before" : "after"),
        Instant.EPOCH.plus(message.at("/source/ts_us").asLong(), ChronoUnit.MICROS));
  }

  @Override
  public boolean writesPlainly(String type) {
    return !type.matches("numeric|decimal|date|timestamp.*|jsonb?");
  }
}
