package dev.tailrace.bench;

import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.util.Map;
import java.util.function.Supplier;

/// A program that streams a table's changes to Kafka.
interface Reader extends Form {

  enum Goal {
    THROUGHPUT,
    SNAPSHOT,
    LATENCY
  }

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
}
