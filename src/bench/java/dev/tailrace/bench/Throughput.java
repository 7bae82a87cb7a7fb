package dev.tailrace.bench;

import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/// Each reader in turn drains the same changes, which were written before it started.
record Throughput(PostgresServer postgres, KafkaBroker kafka, List<Reader> readers, int rounds) {

  /// CPU is in microseconds an event, from the first record to the last.
  private record Result(
      double rate, double readerCpu, double databaseCpu, double brokerCpu, double megabytes) {}

  private record Run(Reader reader, Reader.Prepared prepared) {}

  void measure(Workload workload) {
    measure(workload, new Origin.Postgres(postgres));
  }

  void measure(Workload workload, Origin origin) {
    TestDatabase homes = postgres.newDatabase();
    AnyDatabase database = origin.create(workload);
    if (workload.isSnapshot()) {
      origin.write(workload, database);
    }
    var goal = workload.isSnapshot() ? Reader.Goal.SNAPSHOT : Reader.Goal.THROUGHPUT;
    var runs = new ArrayList<Run>();
    for (int round = 0; round < rounds; round++) {
      for (Reader reader : readers) {
        String name = "%s_run%d".formatted(homes.name(), runs.size());
        runs.add(
            new Run(reader, reader.prepare(database, homes, kafka, workload.table(), name, goal)));
      }
    }
    if (!workload.isSnapshot()) {
      origin.write(workload, database);
    }
    var audit = new Audit(database, workload);
    var results = new LinkedHashMap<Reader, List<Result>>();
    for (Run run : runs) {
      Result result = drain(run, workload.events(), audit, origin);
      System.err.printf("%s, %s: %s%n", workload.table(), run.reader().name(), result);
      results.computeIfAbsent(run.reader(), _ -> new ArrayList<>()).add(result);
    }
    report(workload, results);
    origin.cleanUp(workload, database);
  }

  private Result drain(Run run, long events, Audit audit, Origin origin) {
    Topic topic = run.prepared().topic();
    Machine.run(List.of("sync")); // The last run's writes must not land in this one.
    ProcessHandle reader = run.prepared().start().get();
    List<ProcessHandle> processes = List.of(reader, origin.process(), kafka.process());
    awaitSize(topic, 1, reader, Duration.ofMillis(50));
    List<Duration> before = processes.stream().map(Usage::cpu).toList();
    awaitSize(topic, events, reader, Duration.ofMillis(250));
    double[] cpu =
        IntStream.range(0, processes.size())
            .mapToDouble(
                i -> Usage.cpu(processes.get(i)).minus(before.get(i)).toNanos() / 1e3 / events)
            .toArray();
    double megabytes = Usage.peakMegabytes(reader);
    // The markers of transactions count as records, so the last events may be still to come.
    var size = new AtomicLong();
    Awaitility.await()
        .pollInterval(Duration.ofMillis(300))
        .until(() -> size.getAndSet(topic.size()) == size.get());
    reader.destroyForcibly();
    reader.onExit().join();
    Duration elapsed = audit.check(run.reader(), topic);
    topic.delete();
    return new Result(events * 1e3 / elapsed.toMillis(), cpu[0], cpu[1], cpu[2], megabytes);
  }

  private static void awaitSize(Topic topic, long size, ProcessHandle reader, Duration interval) {
    Awaitility.await()
        .atMost(Duration.ofMinutes(30))
        .pollInterval(interval)
        .failFast("The reader has exited.", () -> !reader.isAlive())
        .until(() -> topic.size() >= size);
  }

  private void report(Workload workload, Map<Reader, List<Result>> results) {
    System.out.printf(
        "%n%s: %,d events, median of %d%n%n",
        workload.table() + (workload.isSnapshot() ? ", snapshot" : ""), workload.events(), rounds);
    System.out.println(
        "| Reader | Events/s | Range | Ratio | Reader µs | Database µs | Broker µs | Peak RSS MB | Ratio |");
    System.out.println("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    List<Result> peer = results.get(readers.getFirst());
    results.forEach((reader, runs) -> {
      var rates = runs.stream().mapToDouble(Result::rate).summaryStatistics();
      System.out.printf(
          "| %s | %,.0f | %,.0f–%,.0f | %.2f | %.2f | %.2f | %.2f | %,.0f | %.2f |%n",
          reader.name(),
          median(runs, Result::rate),
          rates.getMin(),
          rates.getMax(),
          median(runs, Result::rate) / median(peer, Result::rate),
          median(runs, Result::readerCpu),
          median(runs, Result::databaseCpu),
          median(runs, Result::brokerCpu),
          median(runs, Result::megabytes),
          median(runs, Result::megabytes) / median(peer, Result::megabytes));
    });
  }

  private static double median(List<Result> runs, ToDoubleFunction<Result> figure) {
    double[] sorted = runs.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
