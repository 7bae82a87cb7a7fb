package dev.tailrace.bench;

import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/// Each feature at a usual size and at ten times that, in a new process each time.
record Growth(PostgresServer postgres, KafkaBroker kafka) {
  private static final String SHAPED =
      "table-options: {public.t0: {filter: 'row.id % 2 == 0', mask: {note: {hash: salt}}}}";

  /// Inserts, which go to each table in turn.
  private record Load(int tables, int rows, int rowsEach, int noteBytes) {
    static Load of(int rows) {
      return new Load(1, rows, 100, 64);
    }

    void create(TestDatabase database) {
      database.execute(
          "DO $$ BEGIN FOR n IN 0..%d LOOP EXECUTE format('CREATE TABLE t%%s (id int PRIMARY KEY, note text)', n); END LOOP; END $$"
              .formatted(tables - 1));
    }

    void write(TestDatabase database) {
      database.execute(
          "SET synchronous_commit = off",
          """
          DO $$ DECLARE note text := (SELECT string_agg(md5(i::text), '') FROM generate_series(1, %d) i);
          BEGIN FOR n IN 0..%d LOOP
            EXECUTE format('INSERT INTO t%%s SELECT i, $2 FROM generate_series($1 + 1, $1 + %d) i', n %% %d) USING n * %3$d, note;
            COMMIT;
          END LOOP; END $$\
          """
              .formatted(noteBytes / 32, rows / rowsEach - 1, rowsEach, tables));
    }
  }

  void measure(double scale) {
    System.out.println(
        "\n| Feature | Size | Seconds | Ten times that | Ratio |\n|---|--:|--:|--:|--:|");

    compare("Rows", (int) (100_000 * scale), n -> drain(Load.of(n), 1, n, ""));
    compare(
        "Single-row transactions",
        (int) (30_000 * scale),
        n -> drain(new Load(1, n, 1, 64), 1, n, ""));
    compare(
        "Bytes of a value, in 300 rows",
        (int) (80_000 * scale),
        n -> drain(new Load(1, 300, 1, n), 1, 300, ""));
    compare(
        "Busy tables, of 300 rows each",
        (int) (100 * scale),
        n -> drain(new Load(n, 300 * n, 5, 64), 1, 300 * n, ""));
    compare(
        "Groups, each with 10,000 rows",
        (int) (10 * scale),
        n -> drain(Load.of(10_000), n, 10_000 * n, ""));
    compare(
        "Rows through a filter and a hash",
        (int) (100_000 * scale),
        n -> drain(Load.of(n), 1, n / 2, SHAPED));
    compare("Rows out of a backlog", (int) (100_000 * scale), this::backlog);
    compare("Rows of an exactly-once snapshot", (int) (100_000 * scale), this::snapshot);
    compare("Rows into a stream, and consumed", (int) (50_000 * scale), this::stream);
    compare("Rows printed by `tailrace sql`", (int) (100_000 * scale), this::select);
    compare("Groups made and listed through REST", (int) (30 * scale), this::rest);
  }

  private static void compare(String feature, int size, IntFunction<Double> seconds) {
    double small = seconds.apply(size);
    double large = seconds.apply(10 * size);
    System.out.printf(
        "| %s | %,d | %.2f | %.2f | %.1f |%n", feature, size, small, large, large / small);
  }

  /// From the first event to the last, of changes that were written while the service was down.
  private double drain(Load load, int groups, int events, String options) {
    return within(
        load,
        (database, topic) -> {
          serve(database, topic, groups, options).awaitReady().stop();
          load.write(database);
          try (var service = serve(database, topic, groups, options)) {
            service.awaitUntil("an event", () -> topic.size() > 0);
            return seconds(() -> service.awaitUntil("the events", () -> topic.size() >= events));
          }
        });
  }

  private double backlog(int rows) {
    return within(
        Load.of(rows),
        (database, topic) -> {
          try (var service = serve(database, topic, 1, "").awaitReady()) {
            service.api().ok("POST groups/g0/pause");
            Load.of(rows).write(database);
            service.awaitUntil(
                "the backlog",
                () ->
                    database.number("SELECT coalesce(sum(events), 0) FROM tailrace.backlog")
                        >= rows);
            return seconds(() -> {
              service.api().ok("POST groups/g0/resume");
              service.awaitUntil("the events", () -> topic.size() >= rows);
            });
          }
        });
  }

  private double snapshot(int rows) {
    return within(
        Load.of(rows),
        (database, topic) -> {
          Load.of(rows).write(database);
          try (var service =
              serve(database, topic, 1, "snapshot: true, exactly-once: true").awaitReady()) {
            return seconds(() -> service.awaitUntil("the rows", () -> topic.size() >= rows));
          }
        });
  }

  private double stream(int rows) {
    return within(
        Load.of(rows),
        (database, topic) -> {
          try (var service = serve(database, topic, 0, "").awaitReady()) {
            SqlCalls.run(service, "CREATE STREAM s ON TABLE t0; CREATE TABLE copy (LIKE t0)");
            return seconds(() -> {
              Load.of(rows).write(database);
              require(
                  SqlCalls.run(
                          service,
                          "INSERT INTO copy SELECT id, note FROM s; SELECT count(*) FROM copy")
                      .equals(List.of("" + rows)));
            });
          }
        });
  }

  private double select(int rows) {
    return within(
        Load.of(rows),
        (database, topic) -> {
          Load.of(rows).write(database);
          try (var service = serve(database, topic, 0, "").awaitReady()) {
            return seconds(() ->
                require(
                    service
                            .command(
                                Map.of("TAILRACE_TOKEN", TailraceProcess.TOKEN),
                                "sql",
                                "--format",
                                "csv",
                                "-c",
                                "TABLE t0")
                            .lines()
                            .count()
                        > rows));
          }
        });
  }

  private double rest(int groups) {
    return within(
        Load.of(0),
        (database, topic) -> {
          try (var service = serve(database, topic, 1, "").awaitReady()) {
            return seconds(() -> {
              for (int group = 0; group < groups; group++) {
                service
                    .api()
                    .ok(
                        "POST groups",
                        "{'name': 'r%d', 'tables': 'public.t0', 'destination': '%s'}"
                            .formatted(group, topic.url()));
              }
              require(service.api().ok("GET groups").size() == groups + 1);
            });
          }
        });
  }

  private double within(Load load, BiFunction<TestDatabase, Topic, Double> work) {
    TestDatabase database = postgres.newDatabase();
    load.create(database);
    Topic topic = kafka.newTopic();
    double seconds = work.apply(database, topic);
    topic.delete();
    database.execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
    return seconds;
  }

  private static TailraceProcess serve(
      TestDatabase database, Topic topic, int groups, String options) {
    String yaml =
        IntStream.range(0, groups)
            .mapToObj(group ->
                "g%d: {tables: ['public.t*'], destination: '%s', %s}"
                    .formatted(group, topic.url(), options))
            .collect(
                Collectors.joining(
                    ", ", "credentials: {salt: {secret: " + "s".repeat(32) + "}}\ngroups: {", "}"));
    return new TailraceProcess(database.url(), yaml, TailraceProcess.TUNED);
  }

  private static double seconds(Runnable work) {
    long start = System.nanoTime();
    work.run();
    return (double) (System.nanoTime() - start) / 1e9;
  }

  private static void require(boolean whole) {
    if (!whole) {
      throw new IllegalStateException("The result is not whole.");
    }
  }
}
