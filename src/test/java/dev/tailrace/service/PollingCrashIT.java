package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Mirror;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

/// A poll is held at a chosen step by a lock, and its service is killed or deposed there.
class PollingCrashIT extends ServiceScenario {
  private final TestDatabase home = Servers.postgres().newDatabase();
  private final List<TailraceProcess> services = new ArrayList<>();

  @Test
  void losesNoChangeWhenKilledDuringAPoll() throws SQLException {
    db.execute(
        """
        CREATE TABLE stock (id int PRIMARY KEY, n int);
        INSERT INTO stock SELECT g, 0 FROM generate_series(1, 3000) g;
        CREATE FUNCTION gate(id int) RETURNS boolean LANGUAGE plpgsql AS $$
          BEGIN IF id = 2500 THEN PERFORM pg_advisory_xact_lock_shared(1); END IF; RETURN true; END $$;
        CREATE VIEW orders AS SELECT * FROM stock WHERE gate(id)
        """);
    next().awaitReady();
    awaitMirror();
    SqlCalls.run(
        services.getLast(), "CREATE STREAM moves ON TABLE shop.public.orders APPEND_ONLY = TRUE");

    // Half-way through reading the view.
    try (Connection _ = hold(db, "SELECT pg_advisory_xact_lock(1)")) {
      change(1);
      awaitBlocked(db, "%orders%");
      services.getLast().close();
    }
    // Inside the transaction at home, with the version replaced and the log not yet written.
    try (Connection _ = hold(home, "SELECT FROM tailrace.poll_logs FOR NO KEY UPDATE")) {
      change(2);
      next();
      awaitBlocked(home, "%store_poll%");
      services.getLast().close();
      // Its transaction is rolled back once the server sees that the client has gone.
      Awaitility.await().until(() -> !isBlocked(home, "%store_poll%"));
    }
    // After the commit, before the log is read.
    change(3);
    home.execute(
        """
        CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(2); RETURN NULL; END $$;
        CREATE TRIGGER stall AFTER INSERT ON tailrace.poll_commits EXECUTE FUNCTION stall()
        """);
    try (Connection held = hold(home, "SELECT pg_advisory_xact_lock(2)")) {
      next();
      awaitBlocked(home, "%store_poll%");
      Machine.run(List.of("kill", "-STOP", "" + services.getLast().process().pid()));
      held.rollback();
      services
          .getLast()
          .awaitUntil(
              "the commit",
              () ->
                  home.number("SELECT count(*) FROM tailrace.poll_changes WHERE before IS NULL")
                      == 30);
      services.getLast().close();
    }

    TailraceProcess last = next().awaitReady();
    awaitMirror();
    assertThat(SqlCalls.run(last, "SELECT count(*), count(DISTINCT id) FROM moves"))
        .containsExactly("30|30");
    assertThat(last.log()).doesNotContain("ERROR", "\tat ");

    // An instance that is deposed during a poll stores nothing of it.
    String head = home.text("SELECT head FROM tailrace.poll_logs");
    try (Connection _ = hold(home, "SELECT FROM tailrace.poll_logs FOR NO KEY UPDATE")) {
      change(4);
      awaitBlocked(home, "%store_poll%");
      home.execute("UPDATE tailrace.sources SET run_by = NULL, file = 'a newer one'");
    }
    last.awaitUntil(
        "it to let go",
        () ->
            last.api().ok("GET sources/shop").get("state").asText().equals("waiting")
                && home.number(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'SELECT tailrace.store_poll%' AND state = 'active'")
                    == 0);
    assertThat(home.text("SELECT head FROM tailrace.poll_logs")).isEqualTo(head);
  }

  @Test
  void recoversFromALostLogAndLeavesNothingWhenDisabled() {
    db.execute(ORDERS, "INSERT INTO orders VALUES (1, 'a')");
    TailraceProcess service =
        own(new TailraceProcess(
                home.url(),
                "",
                TailraceProcess.QUICK,
                Map.of("TAILRACE_MASTER_KEY", "k".repeat(40))))
            .awaitReady();
    services.add(service);
    service
        .api()
        .ok(
            "PUT credentials/shop",
            "{'identity': '%s', 'secret': '%s'}"
                .formatted(PostgresServer.USER, PostgresServer.PASSWORD));
    service
        .api()
        .ok(
            "POST sources/shop/enable",
            "{'url': 'postgresql://127.0.0.1:%d/%s', 'credential': 'shop', 'poll': '100ms'}"
                .formatted(db.port(), db.name()));
    service
        .api()
        .ok(
            "POST groups",
            "{'name': 'orders', 'source': 'shop', 'tables': ['public.orders'], 'destination': 'stdout:'}");

    home.execute("UPDATE tailrace.poll_logs SET head = head + 1");
    db.execute("INSERT INTO orders VALUES (2, 'b')");
    service.awaitLog("Run tailrace recover shop");
    service.api().ok("POST sources/shop/recover", "{'resnapshot': true}");
    awaitMirror();

    db.execute("ALTER TABLE orders RENAME TO other");
    service.awaitUntil(
        "the problem",
        () -> service.api().ok("GET sources/shop").path("problem").asText().contains("dropped"));
    assertThat(
            service.command(
                Map.of("TAILRACE_DATABASE", home.url(), "TAILRACE_MASTER_KEY", "k".repeat(40)),
                "doctor"))
        .startsWith("1\n")
        .contains("Cannot poll public.orders: it has been dropped or renamed.");

    service.api().ok("POST sources/shop/disable?force=true");
    assertThat(
            home.texts(
                "SELECT 1 FROM tailrace.polled_rows UNION SELECT 2 FROM tailrace.poll_changes UNION SELECT 3 FROM tailrace.poll_logs"))
        .isEmpty();
  }

  private TailraceProcess next() {
    services.add(
        launch(
            home.url(),
            "sources:\n  shop: {url: '%s', poll: 100ms, keys: {public.orders: id}}\n"
                    .formatted(db.url())
                + TailraceProcess.oneGroup(
                    "public.orders", "stdout:", "source: shop", "snapshot: true")));
    return services.getLast();
  }

  private void change(int round) {
    db.execute(
        """
        UPDATE stock SET n = %d WHERE id %% 4 = %1$d;
        DELETE FROM stock WHERE id %% 101 = %1$d AND id < 2000;
        INSERT INTO stock SELECT 10000 * %1$d + g, 0 FROM generate_series(1, 10) g
        """
            .formatted(round));
  }

  private static Connection hold(TestDatabase database, String lock) throws SQLException {
    Connection connection = database.connect();
    connection.setAutoCommit(false);
    TestDatabase.execute(connection, lock);
    return connection;
  }

  private void awaitBlocked(TestDatabase database, String query) {
    services.getLast().awaitUntil("a poll to wait", () -> isBlocked(database, query));
  }

  private static boolean isBlocked(TestDatabase database, String query) {
    return database.number(
            "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '"
                + query
                + "'")
        > 0;
  }

  private void awaitMirror() {
    services
        .getLast()
        .awaitUntil(
            "a copy of the table",
            () ->
                Mirror.of("orders", services.stream().map(TailraceProcess::output).toList())
                    .gives(db, "orders"));
  }
}
