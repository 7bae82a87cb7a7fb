package dev.tailrace.bench;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;

/// A program that streams a table's changes to Kafka.
interface Reader {

  enum Goal {
    THROUGHPUT,
    SNAPSHOT,
    LATENCY
  }

  /// @param row the new row, or the old one of a delete
  record Event(char operation, JsonNode row, Instant committed) {}

  /// A reader whose slot exists, so that it will see every change from now on.
  record Prepared(Topic topic, Supplier<ProcessHandle> start) {}

  Map<String, String> BROKER_TIME = Map.of("message.timestamp.type", "LogAppendTime");

  String name();

  /// @param postgres a database on a server that may hold a home
  /// @param run a name that no other run has
  Prepared prepare(
      AnyDatabase database,
      TestDatabase postgres,
      KafkaBroker kafka,
      String table,
      String run,
      Goal goal);

  Event parse(JsonNode message);

  /// Whether the reader writes values of this type as Tailrace's documentation describes them.
  boolean writesPlainly(String type);
}
