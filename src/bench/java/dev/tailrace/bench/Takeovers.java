package dev.tailrace.bench;

import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.Replay;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import dev.tailrace.testing.Writers;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/// How long a topic gets no event while a standby takes over, under a steady load. Each standby is
/// new, so it has yet to load and compile what capturing needs.
record Takeovers(PostgresServer postgres, KafkaBroker kafka, int rounds) {
  void measure() {
    TestDatabase database = postgres.newDatabase();
    database.execute(Writers.TABLE);
    Topic topic = kafka.newTopic(database.name(), Reader.BROKER_TIME);
    String config = TailraceProcess.oneGroup("public.accounts", topic.url());
    System.out.println("\n| The owner gets | Longest pause at the broker, s |\n|---|--:|");
    TailraceProcess owner = Streams.serve(database, config).awaitReady();
    try (var _ = new Writers(database)) {
      for (String signal : List.of("TERM", "KILL", "STOP")) {
        var pauses = new ArrayList<String>();
        for (int round = 0; round < rounds; round++) {
          TailraceProcess standby = Streams.serve(database, config).awaitReady();
          long signalled = System.currentTimeMillis();
          owner.signal(signal);
          standby.awaitUntil(
              "the takeover",
              () ->
                  standby
                      .get("/q/metrics")
                      .body()
                      .lines()
                      .anyMatch(line -> line.matches("tailrace_events_total\\S+ [1-9].*")));
          owner.close();
          owner = standby;
          pauses.add("%.2f".formatted((double) longestPause(topic, signalled - 100) / 1e3));
        }
        System.out.printf("| SIG%s | %s |%n", signal, String.join(", ", pauses));
      }
    }
    owner.awaitUntil(
        "the topic to give the table", () -> Replay.of(topic).gives(database, "accounts"));
    owner.stop();
    Streams.dropSlots(database);
  }

  private static long longestPause(Topic topic, long since) {
    var times = new TreeSet<>(Set.of(since));
    topic.forEach(record -> times.add(record.timestamp()));
    return times.tailSet(since, false).stream()
        .mapToLong(time -> time - times.lower(time))
        .max()
        .orElseThrow();
  }
}
