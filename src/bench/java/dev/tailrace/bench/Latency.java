package dev.tailrace.bench;

import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.awaitility.Awaitility;

/// The time from a commit to its arrival at a consumer, at 1,000 single-row transactions a second.
record Latency(PostgresServer postgres, KafkaBroker kafka, List<Reader> readers, int rounds) {

  private static final int RATE = 1000;
  private static final int WRITERS = 4;
  private static final int WARM_UP = 20 * RATE;
  private static final int MEASURED = 20 * RATE;

  void measure() {
    var micros = new LinkedHashMap<Reader, List<Long>>();
    for (int round = 0; round < rounds; round++) {
      for (Reader reader : readers) {
        List<Long> run = run(reader);
        System.err.println("latency: " + row(reader, run));
        micros.computeIfAbsent(reader, _ -> new ArrayList<>()).addAll(run);
      }
    }
    System.out.printf("%nCommit to consumer: %,d transactions each%n%n", rounds * MEASURED);
    System.out.println("| Reader | p50 ms | p99 ms |\n|---|--:|--:|");
    micros.forEach((reader, all) -> System.out.println(row(reader, all)));
  }

  private static String row(Reader reader, List<Long> micros) {
    List<Long> sorted = micros.stream().sorted().toList();
    return "| %s | %.2f | %.2f |"
        .formatted(
            reader.name(),
            sorted.get(sorted.size() / 2) / 1e3,
            sorted.get(sorted.size() * 99 / 100) / 1e3);
  }

  private List<Long> run(Reader reader) {
    TestDatabase database = postgres.newDatabase();
    Workload.ORDERS.create(database);
    var prepared =
        reader.prepare(
            database,
            database,
            kafka,
            Workload.ORDERS.table(),
            database.name(),
            Reader.Goal.LATENCY);
    ProcessHandle process = prepared.start().get();
    database.execute(Workload.ORDERS.insert("0", "0"));
    Awaitility.await().atMost(Duration.ofMinutes(2)).until(() -> prepared.topic().size() == 1);

    var micros = new ArrayList<Long>();
    var ids = new BitSet();
    long start = System.nanoTime();
    try (var consumer = prepared.topic().consumer(new ByteArrayDeserializer());
        var writers = Executors.newFixedThreadPool(WRITERS)) {
      IntStream.rangeClosed(1, WRITERS)
          .forEach(first -> writers.execute(() -> write(database, first, start)));
      Instant deadline = Instant.now().plusSeconds(2L * (WARM_UP + MEASURED) / RATE);
      while (ids.nextClearBit(0) <= WARM_UP + MEASURED) {
        var records = consumer.poll(Duration.ofSeconds(1));
        Instant now = Instant.now();
        if (now.isAfter(deadline)) {
          throw new IllegalStateException(
              reader.name() + " did not deliver row " + ids.nextClearBit(0));
        }
        for (var record : records) {
          Form.Event event = reader.parse(record.value());
          int id = event.row().get("id").asInt();
          ids.set(id);
          if (id > WARM_UP) {
            micros.add(ChronoUnit.MICROS.between(event.committed(), now));
          }
        }
      }
    }
    process.destroyForcibly();
    process.onExit().join();
    database.execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active",
        "CHECKPOINT");
    return micros;
  }

  private static void write(TestDatabase database, int first, long start) {
    try (Connection connection = database.connect();
        var insert = connection.prepareStatement(Workload.ORDERS.insert("?", "?"))) {
      for (int id = first; id <= WARM_UP + MEASURED; id += WRITERS) {
        LockSupport.parkNanos(start + id * (1_000_000_000L / RATE) - System.nanoTime());
        insert.setInt(1, id);
        insert.setInt(2, id);
        insert.execute();
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
