package dev.tailrace.bench;

import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/// The time from the start of a reader's process to its first event, which was waiting in the log.
record Starts(PostgresServer postgres, KafkaBroker kafka, List<Reader> readers, int rounds) {

  private static final int HELP_ROUNDS = 11;

  void measure() {
    double[][] seconds = new double[readers.size()][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int reader = 0; reader < readers.size(); reader++) {
        seconds[reader][round] = firstEvent(readers.get(reader));
      }
    }
    System.out.printf("%nFrom process start to the first event, median of %d%n%n", rounds);
    System.out.println("| Reader | Seconds | Range | Ratio |\n|---|--:|--:|--:|");
    for (int reader = 0; reader < readers.size(); reader++) {
      DoubleSummaryStatistics range = DoubleStream.of(seconds[reader]).summaryStatistics();
      System.out.printf(
          "| %s | %.2f | %.2f–%.2f | %.2f |%n",
          readers.get(reader).name(),
          median(seconds[reader]),
          range.getMin(),
          range.getMax(),
          median(seconds[reader]) / median(seconds[0]));
    }
    System.out.printf(
        "%ntailrace --help: %.2f s, median of %d%n",
        median(IntStream.range(0, HELP_ROUNDS).mapToDouble(_ -> help()).toArray()), HELP_ROUNDS);
  }

  /// The broker stamps the event, by the same clock.
  private double firstEvent(Reader reader) {
    TestDatabase database = postgres.newDatabase();
    Workload.ORDERS.create(database);
    Reader.Prepared prepared =
        reader.prepare(
            database,
            database,
            kafka,
            Workload.ORDERS.table(),
            database.name() + "_start",
            Reader.Goal.LATENCY);
    database.execute(Workload.ORDERS.insert("1", "1"));

    long started = System.currentTimeMillis();
    ProcessHandle process = prepared.start().get();
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .pollInterval(Duration.ofMillis(250))
        .failFast("The reader has exited.", () -> !process.isAlive())
        .until(() -> prepared.topic().size() > 0);
    process.destroyForcibly();
    process.onExit().join();

    var arrivals = DoubleStream.builder();
    prepared.topic().forEach(record -> arrivals.add((record.timestamp() - started) / 1e3));
    prepared.topic().delete();
    database.execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
    return arrivals.build().min().orElseThrow();
  }

  private static double help() {
    var command =
        TailraceProcess.launcher(TailraceProcess.DISTRIBUTION, List.of(), "--help")
            .redirectOutput(ProcessBuilder.Redirect.DISCARD);
    long started = System.nanoTime();
    if (Machine.start(command).onExit().join().exitValue() != 0) {
      throw new IllegalStateException("tailrace --help failed.");
    }
    return (System.nanoTime() - started) / 1e9;
  }

  private static double median(double[] figures) {
    double[] sorted = DoubleStream.of(figures).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
