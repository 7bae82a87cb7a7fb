package dev.tailrace.bench;

import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;

/// What a stream costs and how quick it is. The home is the source, and the service has the advised
/// flags.
record Streams(PostgresServer postgres, int rounds) {
  private static final int CHANGES_READ = 1000;
  private static final int READS = 100;
  private static final int TASK_WARM_UP = 30;
  private static final int TASK_RUNS = 100;

  void measure(double scale) {

    intake(Workload.ORDERS.scaled(scale / 2));
    TestDatabase database = postgres.newDatabase();
    try (var service = serve(database).awaitReady()) {
      taskStart(database, service);
      reading(database, service, List.of(10_000, Math.max(10_000, (int) (1e7 * scale))));
    }
    dropSlots(database);
  }

  static TailraceProcess serve(TestDatabase database) {
    return serve(database, "");
  }

  static TailraceProcess serve(TestDatabase database, String config) {
    return new TailraceProcess(database.url(), config, TailraceProcess.TUNED);
  }

  /// Fails unless the relation has this many rows, so that no figure comes from work left undone.
  static void requireRows(TailraceProcess service, String relation, long rows) {
    String found = SqlCalls.run(service, "SELECT count(*) FROM " + relation).getFirst();
    if (Long.parseLong(found) != rows) {
      throw new IllegalStateException("%s has %s rows, not %d.".formatted(relation, found, rows));
    }
  }

  /// The changes are written while the service is stopped, so that the writer sets no pace.
  private void intake(Workload workload) {
    TestDatabase database = postgres.newDatabase();
    workload.create(database);
    try (var service = serve(database).awaitReady()) {
      SqlCalls.run(service, "CREATE STREAM changed ON TABLE " + workload.table());
      service.stop();
    }
    workload.write(database);

    try (var service = serve(database);
        Connection connection = database.connect();
        var head = connection.prepareStatement("SELECT max(head) FROM tailrace.feeds")) {
      long first = awaitAtLeast(head, 1, service);
      long start = System.nanoTime();
      long last = awaitAtLeast(head, workload.events(), service);
      double seconds = (double) (System.nanoTime() - start) / 1e9;
      double megabytes = Usage.peakMegabytes(service.process());
      requireRows(service.awaitReady(), "changed", workload.inserts() - workload.deletes());
      System.out.printf("%nInto the change table: %s%n%n", workload.table());
      System.out.println("| Changes | Changes/s | Peak RSS MB |\n|--:|--:|--:|");
      System.out.printf(
          "| %,d | %,.0f | %,.0f |%n", last, (double) (last - first) / seconds, megabytes);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    dropSlots(database);
  }

  private static long awaitAtLeast(PreparedStatement query, long least, TailraceProcess service) {
    var seen = new AtomicLong();
    service.awaitUntil(
        least + " changes",
        () -> {
          try (var row = query.executeQuery()) {
            row.next();
            seen.set(row.getLong(1));
          }
          return seen.get() >= least;
        });
    return seen.get();
  }

  /// From just before a row's commit until the task's statement has that row in hand.
  private static void taskStart(TestDatabase database, TailraceProcess service) {
    SqlCalls.run(
        service,
        """
        CREATE TABLE rung (id int PRIMARY KEY, written timestamptz DEFAULT clock_timestamp());
        CREATE TABLE answered (id int, delay interval);
        CREATE STREAM bell ON TABLE rung;
        CREATE TASK answer WHEN SYSTEM$STREAM_HAS_DATA('bell')
          AS INSERT INTO answered SELECT id, clock_timestamp() - written FROM bell;
        ALTER TASK answer RESUME
        """);
    int rows = TASK_WARM_UP + TASK_RUNS;
    database.execute(
        "DO $$ BEGIN FOR n IN 1..%d LOOP INSERT INTO rung VALUES (n); COMMIT; PERFORM pg_sleep(0.05 + random() / 10); END LOOP; END $$"
            .formatted(rows));
    service.awaitUntil("the task", () -> database.number("SELECT count(*) FROM answered") >= rows);
    SqlCalls.run(service, "ALTER TASK answer SUSPEND");
    requireRows(service, "answered", rows);

    var delays = new Timings();
    database.forEach(
        "SELECT (extract(epoch FROM delay) * 1e9)::bigint FROM answered WHERE id > " + TASK_WARM_UP,
        nanos -> delays.add(Long.parseLong(nanos)));
    System.out.printf("%nCommit to a triggered task's start%n%n");
    System.out.println("| Commits | p50 ms | p99 ms |\n|--:|--:|--:|");
    System.out.printf("| %d | %s |%n", TASK_RUNS, delays.cells());
  }

  private static void reading(TestDatabase database, TailraceProcess service, List<Integer> sizes) {
    var timings = new LinkedHashMap<Integer, Timings>();
    for (int size : new LinkedHashSet<>(sizes)) {
      database.execute(
          """
          CREATE TABLE narrow_%d WITH (autovacuum_enabled = false)
            AS SELECT generate_series(1, %1$d)::bigint AS id, 0 AS quantity;
          ALTER TABLE narrow_%1$d ADD PRIMARY KEY (id);
          ANALYZE narrow_%1$d
          """
              .formatted(size));
      SqlCalls.run(service, "CREATE STREAM changed_%d ON TABLE narrow_%1$d".formatted(size));
      database.execute(
          "UPDATE narrow_%d SET quantity = 1 WHERE id IN (SELECT i * %d FROM generate_series(1, %d) i)"
              .formatted(size, size / CHANGES_READ, CHANGES_READ));
      requireRows(service, "changed_" + size, 2 * CHANGES_READ);
      timings.put(size, new Timings());
    }
    try (Connection connection = database.connect()) {
      for (int read = -READS / 10; read < READS; read++) {
        for (var each : timings.entrySet()) {
          long start = System.nanoTime();
          TestDatabase.execute(connection, "SELECT * FROM changed_" + each.getKey());
          if (read >= 0) {
            each.getValue().add(System.nanoTime() - start);
          }
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    System.out.printf(
        "%nReading %,d updates from a stream: %d reads each%n%n", CHANGES_READ, READS);
    System.out.println("| Rows in the table | p50 ms | p99 ms |\n|--:|--:|--:|");
    timings.forEach((size, each) -> System.out.printf("| %,d | %s |%n", size, each.cells()));
  }

  static void dropSlots(TestDatabase database) {
    database.execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
  }
}
