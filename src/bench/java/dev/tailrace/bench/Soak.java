package dev.tailrace.bench;

import dev.tailrace.faults.Application;
import dev.tailrace.faults.Deployment;
import dev.tailrace.testing.ApiCalls;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/// Two replicas under a mixed load, and what they hold every five minutes.
final class Soak {
  private static final Duration SAMPLE = Duration.ofMinutes(5);

  void run(Duration length) {
    try (var system = new Deployment(TailraceProcess.TUNED);
        var application = new Application(system.source::database, 1)) {
      system.home.execute(
          "CREATE TABLE old AS SELECT generate_series(1, 5000) AS id; CREATE TABLE new AS SELECT id + 10 AS id FROM old");
      System.out.println(
          "\n| Minute | Events | RSS MB | Live heap MB | Threads | Sockets | Connections | Home MB |\n|--:|--:|--:|--:|--:|--:|--:|--:|");
      Instant start = Instant.now();
      int round = 0;
      for (Duration due = SAMPLE; due.compareTo(length) <= 0; due = due.plus(SAMPLE)) {
        while (Instant.now().isBefore(start.plus(due))) {
          work(system, round++);
        }
        sample(system, due);
      }
      if (!application.failures.isEmpty() || system.logs().contains("\tat ")) {
        throw new IllegalStateException(application.failures + "\n" + system.logs());
      }
    }
  }

  /// Each replica in turn gets a little of everything.
  private static void work(Deployment system, int round) {
    TailraceProcess replica = system.replicas[round % 2];
    ApiCalls api = replica.api();
    String group = "groups/" + (round % 4 < 2 ? "plain" : "once");
    api.ok(
        "POST groups",
        "{'name': 'passing', 'source': 'shop', 'tables': 'public.accounts', 'destination': '%s'}"
            .formatted(system.topics.get("plain").url() + "-passing"));
    api.ok("POST " + group + "/pause");
    system
        .source
        .database()
        .execute(
            "INSERT INTO accounts (id) SELECT generate_series(100000, 102000)",
            "DELETE FROM accounts WHERE id >= 100000");
    SqlCalls.run(replica, "SELECT count(*) FROM news; TRUNCATE seen");
    api.ok("POST " + group + "/resume");
    // Either may be refused, while the last one runs.
    api.call("POST " + group + "/snapshots", "{}");
    api.call("POST diffs", "{'old': 'old', 'new': 'new', 'key': ['id']}");
    api.ok("GET status");
    replica.get("/q/metrics");
    api.ok("DELETE groups/passing");
    LockSupport.parkNanos(Duration.ofSeconds(8).toNanos());
  }

  /// A replica's figures are the two replicas' sum.
  private static void sample(Deployment system, Duration at) {
    ToLongFunction<ToLongFunction<ProcessHandle>> both =
        figure -> Stream.of(system.replicas).map(TailraceProcess::process).mapToLong(figure).sum();
    String connections =
        "SELECT count(*) FROM pg_stat_activity WHERE application_name LIKE 'tailrace%'";
    System.out.printf(
        "| %d | %,d | %d | %d | %d | %d | %d | %.1f |%n",
        at.toMinutes(),
        system.topics.values().stream().mapToLong(Topic::size).sum(),
        both.applyAsLong(process -> Usage.status(process, "VmRSS")) >> 10,
        both.applyAsLong(Soak::liveBytes) >> 20,
        both.applyAsLong(process -> Usage.status(process, "Threads")),
        both.applyAsLong(Usage::sockets),
        system.home.number(connections) + system.source.database().number(connections),
        system.home.number(
                "SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE relkind = 'r' AND relnamespace = 'tailrace'::regnamespace")
            / 1e6);
  }

  /// A histogram is taken after a full collection, and ends with its total.
  private static long liveBytes(ProcessHandle process) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    return Long.parseLong(
        Machine.run(List.of(jcmd, "" + process.pid(), "GC.class_histogram"))
            .strip()
            .replaceFirst("(?s).*\\s", ""));
  }
}
