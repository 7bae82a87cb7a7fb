package dev.tailrace.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.github.shyiko.mysql.binlog.event.Event;
import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.time.Instant;
import java.util.Map;
import java.util.function.Supplier;

/// The packaged service with default settings, whatever the goal.
///
/// @param program what starts it
/// @param deadGroup whether a second group on the table has a broker that is down
/// @param settings the group's further keys
/// @param form reads its events, if they are not the native ones
record TailraceReader(
    String name, Supplier<ProcessBuilder> program, boolean deadGroup, String settings, Form form)
    implements Reader {
  TailraceReader(String name, Supplier<ProcessBuilder> program, boolean deadGroup) {
    this(name, program, deadGroup, "", null);
  }

  @Override
  public Prepared prepare(
      AnyDatabase database,
      TestDatabase postgres,
      KafkaBroker kafka,
      String table,
      String run,
      Goal goal) {
    Topic topic = kafka.newTopic(run, BROKER_TIME);
    String config =
        "sources:\n  %s:\n    url: %s\n".formatted(run, database.url())
            + TailraceProcess.oneGroup(
                database.schema() + "." + table,
                topic.url(),
                "source: " + run,
                "snapshot: " + (goal == Goal.SNAPSHOT),
                settings)
            + (deadGroup
                ? "  dead: {source: %s, tables: public.%s, destination: 'kafka://127.0.0.1:%d/dead'}\n"
                    .formatted(run, table, Machine.freePort())
                : "");
    postgres.execute("CREATE DATABASE home_" + run);
    String home = new TestDatabase(postgres.port(), "home_" + run).url();
    if (goal != Goal.SNAPSHOT) {
      new TailraceProcess(home, config, TailraceProcess.QUICK).awaitReady().stop();
    }
    return new Prepared(
        topic, () -> new TailraceProcess(program.get(), home, config, Map.of()).process());
  }

  @Override
  public Event parse(byte[] value) {
    if (form != null) {
      return form.parse(value);
    }
    JsonNode message = Json.parse(value);
    JsonNode data = message.get("data");
    char operation = data.get("operation").asText().replace("SNAPSHOT", "INSERT").charAt(0);
    return new Event(
        operation,
        data.get(operation == 'D' ? "before" : "after"),
        Instant.parse(message.get("time").asText()));
  }

  @Override
  public boolean writesPlainly(String type) {
    return form == null || form.writesPlainly(type);
  }
}
