package dev.tailrace.bench;

import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.time.Duration;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;

/// How long one poll takes, with the polled database and the home in one server.
record Polls(PostgresServer postgres) {
  private static final int INTERVAL_SECONDS = 2;

  void measure(double scale) {
    System.out.println(
        "| Rows | First poll | No change | 1% changed | Stored at home |\n|---|---|---|---|---|");
    IntStream.of(100_000, 1_000_000).forEach(rows -> measureOne((int) (rows * scale)));
  }

  private void measureOne(int rows) {
    TestDatabase db = postgres.newDatabase();
    TestDatabase home = postgres.newDatabase();
    db.execute(
        """
        CREATE TABLE orders AS
        SELECT g::bigint AS id, g %% 1000 AS customer, now() AS placed, (g / 100.0)::numeric(12, 2) AS total,
               'shipped' AS status, md5(g::text) AS note, g %% 2 = 0 AS paid, gen_random_uuid() AS token
        FROM generate_series(1, %d) g;
        ALTER TABLE orders ADD PRIMARY KEY (id)
        """
            .formatted(rows),
        "VACUUM ANALYZE orders");
    String yaml =
        "sources:\n  shop: {url: '%s', poll: %ds}\n".formatted(db.url(), INTERVAL_SECONDS);
    try (var service = new TailraceProcess(home.url(), yaml, TailraceProcess.TUNED).awaitReady()) {
      service.api().ok("POST sources/shop/enable");
      long start = System.nanoTime();
      service
          .api()
          .ok(
              "POST groups",
              "{'name': 'orders', 'source': 'shop', 'tables': ['public.orders'], 'destination': 'stdout:'}");
      double first = (System.nanoTime() - start) / 1e9;
      double unchanged = nextPoll(service, home);
      db.execute("UPDATE orders SET status = 'returned' WHERE id % 100 = 0");
      double changed = nextPoll(service, home);
      if (home.number("SELECT head FROM tailrace.poll_logs") != 1) {
        throw new IllegalStateException("The update came too late for the poll that was timed.");
      }
      service.awaitUntil("the events", () -> service.output().lines().count() == rows / 100);
      System.out.printf(
          "| %,d | %.1f s | %.1f s | %.1f s | %s, for a table of %s |%n",
          rows, first, unchanged, changed, size(home, "tailrace.polled_rows"), size(db, "orders"));
    }
  }

  /// A poll starts an interval after the last one ended.
  private static double nextPoll(TailraceProcess service, TestDatabase home) {
    String query = "SELECT extract(epoch FROM polled_at) FROM tailrace.polled_tables";
    String last = home.text(query);
    Awaitility.await()
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(300))
        .failFast(() -> !service.process().isAlive())
        .until(() -> !home.text(query).equals(last));
    return Double.parseDouble(home.text(query)) - Double.parseDouble(last) - INTERVAL_SECONDS;
  }

  private static String size(TestDatabase database, String table) {
    return database.text("SELECT pg_size_pretty(pg_total_relation_size('" + table + "'))");
  }
}
