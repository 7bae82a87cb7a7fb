package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.Mirror;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Writers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SnapshotIT extends ServiceScenario {
  private static final String WITH_ROWS = "snapshot: true";

  @Test
  void sendsEachRowOnceWhateverTheKey() {
    int rows = 5000;
    db.execute(
"""
CREATE EXTENSION citext;
CREATE TABLE composite (a int, b text, PRIMARY KEY (b, a));
CREATE TABLE quoted ("k'\\" text PRIMARY KEY);
CREATE TABLE uuids (id uuid PRIMARY KEY);
CREATE TABLE folded (name citext PRIMARY KEY);
CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY HASH (id);
CREATE TABLE part0 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 0);
CREATE TABLE part1 PARTITION OF parts FOR VALUES WITH (MODULUS 2, REMAINDER 1);
CREATE TYPE pair AS (a int, b int); CREATE TYPE mood AS ENUM ('calm', 'angry'); CREATE DOMAIN temper AS mood;
        CREATE TABLE typed (t temper, p pair, c char(3), PRIMARY KEY (t, p, c));
        CREATE TABLE keyless (n int);
CREATE TEMP VIEW n AS SELECT generate_series(1, %d) i;
INSERT INTO composite SELECT i, 'é' || i %% 3 FROM n;
INSERT INTO quoted SELECT '''\\é, ' || i FROM n;
INSERT INTO uuids SELECT gen_random_uuid() FROM n;
INSERT INTO folded SELECT CASE i %% 2 WHEN 0 THEN upper(md5(i::text)) ELSE md5(i::text) END FROM n;
INSERT INTO parts TABLE n;
        INSERT INTO typed SELECT (enum_range(NULL::mood))[1 + i %% 2], (i, 0)::pair, 'a' FROM n;
INSERT INTO keyless SELECT i %% 7 FROM n, generate_series(1, 4)
"""
            .formatted(rows));
    var service = serve(TailraceProcess.oneGroup("\"public.*\"", "stdout:", WITH_ROWS));
    awaitSnapshots(service);

    assertThat(events(service, 10 * rows))
        .allMatch(event ->
            event.get("type").asText().equals("dev.tailrace.change.snapshot")
                && event.at("/data/before").isNull());
    for (String table : List.of("composite", "quoted", "uuids", "folded", "parts", "keyless")) {
      assertThat(Mirror.of(table, List.of(service.output())).gives(db, table)).as(table).isTrue();
    }
  }

  @ParameterizedTest(name = "keyed: {0}")
  @ValueSource(booleans = {true, false})
  void aRowNeverOverwritesANewerChangeOrComesBackFromTheDead(boolean keyed) {
    db.execute(
        keyed ? Writers.TABLE : Writers.TABLE.replace("PRIMARY KEY", ""),
        "INSERT INTO accounts SELECT i, 0, 'old' FROM generate_series(0, 6400) i WHERE i % 3000 < 400");
    TailraceProcess service;
    try (var _ = new Writers(db)) {
      service = serve(TailraceProcess.oneGroup("public.accounts", "stdout:", WITH_ROWS));
      for (int round = 0; round < 5; round++) {
        awaitSnapshots(service);
        service.api().ok("POST groups/orders/snapshots");
      }
      awaitSnapshots(service);
    }

    service.awaitUntil(
        "the table", () -> Mirror.of("accounts", List.of(service.output())).gives(db, "accounts"));
    assertThat(Mirror.of("accounts", List.of(service.output())).contradictions()).isZero();
  }

  @Test
  void waitsForACommitThatIsInTheLogButNotYetVisible() {
    TestDatabase home = db;
    ownPostgres();
    db.execute(ORDERS, "INSERT INTO orders VALUES (1, 'old')");
    var service = launch(home.url(), apartFromHome("public.orders", "stdout:")).awaitReady();
    db.execute("ALTER SYSTEM SET synchronous_standby_names = 'absent'", "SELECT pg_reload_conf()");
    service.awaitUntil(
        "the setting", () -> db.text("SHOW synchronous_standby_names").equals("absent"));
    var committing = CompletableFuture.runAsync(() -> db.execute("UPDATE orders SET note = 'new'"));
    events(service, 1);

    service.api().ok("POST groups/orders/snapshots");
    service.awaitUntil(
        "the wait",
        () ->
            service
                .api()
                .ok("GET groups/orders/snapshots")
                .at("/0/note")
                .asText()
                .contains("waits"));
    assertThat(db.text("SELECT note FROM orders")).isEqualTo("old");
    db.execute("SELECT pg_cancel_backend(pid) FROM pg_stat_activity WHERE wait_event = 'SyncRep'");
    committing.join();

    assertThat(changes(service, 2).getLast().at("/after/note").asText()).isEqualTo("new");
  }

  @Test
  void anOpenWriterHoldsUpOnlyItsOwnTable() throws SQLException {
    db.execute(ORDERS, "CREATE TABLE lines AS SELECT 7 AS id");
    var service = serve(toStdout("\"public.*\""));
    try (Connection open = db.connect()) {
      open.setAutoCommit(false);
      TestDatabase.execute(open, "INSERT INTO orders VALUES (1)");
      service.api().ok("POST groups/orders/snapshots");
      service.awaitUntil(
          "the other table",
          () ->
              service
                  .api()
                  .ok("GET groups/orders/snapshots")
                  .findValuesAsText("state")
                  .equals(List.of("pending", "done")));
    }
  }

  @Test
  void resumesAfterSigkillAtItsLastChunkAndShowsItsProgress() {
    int rows = 60_000;
    db.execute(
        ORDERS, "INSERT INTO orders SELECT generate_series(1, " + rows + ")", "ANALYZE orders");
    var seen = ConcurrentHashMap.<Integer>newKeySet();
    var requests = new AtomicInteger();
    var taking = new AtomicInteger(5000);
    var sink =
        own(
            new HttpSink(request -> {
              int id = Json.parse(request.text()).at("/data/after/id").asInt();
              if (id <= taking.get()) {
                requests.incrementAndGet();
                seen.add(id);
                request.answer(202);
              } else {
                request.answer(503);
              }
            }));
    String config =
        "backlog: {budget: 0}\n"
            + TailraceProcess.oneGroup("public.orders", sink.url("/"), WITH_ROWS);
    var first = serve(config);
    first.awaitUntil("some chunks", () -> db.number("SELECT rows FROM tailrace.snapshots") > 4000);
    assertThat(first.command(WITH_TOKEN, "status"))
        .containsPattern("orders +public.orders +4500 +7%");
    first.close();

    requests.set(0);
    taking.set(Integer.MAX_VALUE);
    var second = serve(config.replace("budget: 0", "budget: 1GB"));
    second.awaitUntil("the rest", () -> seen.size() == rows);
    assertThat(requests).hasValueLessThan(rows - 4000);
  }

  @Test
  void onDemandItGoesToOneGroupWithItsOptionsAndACondition() {
    db.execute(
        ORDERS,
        "CREATE TABLE lines (id int PRIMARY KEY)",
        "INSERT INTO orders SELECT i, 'secret' FROM generate_series(1, 9) i",
        "INSERT INTO lines VALUES (1)");
    var service =
        serve(
"""
groups:
  orders: {tables: "public.*", destination: stdout:, table-options: {public.orders: {filter: row.id != 8, mask: {note: redact}}}}
  other: {tables: "public.*", destination: stdout:}
""");
    for (String condition :
        List.of(
            "missing > 1",
            "id",
            "true; DROP TABLE lines",
            "false) UNION SELECT FROM lines WHERE (true",
            "id = $1")) {
      service
          .api()
          .refuses(
              "POST groups/orders/snapshots",
              "{'table': 'public.orders', 'where': '" + condition + "'}",
              400,
              "where");
    }
    assertThat(service.command(WITH_TOKEN, "snapshot", "orders", "public.nothing"))
        .startsWith("2\nThe group orders captures no table");

    assertThat(
            service.command(
                WITH_TOKEN,
                "snapshot",
                "orders",
                "public.orders",
                "--where",
                "id > 6 AND note LIKE 's%' -- the last"))
        .startsWith("0\n");
    awaitSnapshots(service);
    assertThat(changes(service, 2))
        .isEqualTo(
            json(
"""
{"operation": "SNAPSHOT", "before": null, "after": {"id": 7, "note": "REDACTED"}}
{"operation": "SNAPSHOT", "before": null, "after": {"id": 9, "note": "REDACTED"}}
"""));

    service
        .api()
        .ok("POST groups/orders/snapshots", "{'table': 'public.orders', 'where': 'note::int > 0'}");
    service.awaitUntil(
        "the failure",
        () ->
            service
                .api()
                .ok("GET groups/orders/snapshots")
                .at("/0/state")
                .asText()
                .equals("failed"));
    assertThat(service.command(WITH_TOKEN, "status"))
        .startsWith("1\n")
        .contains("The condition fails")
        .doesNotContain("secret");
  }

  @Test
  void aTableThatComesToMatchOrReplacesAnotherStartsWithItsRows() {
    db.execute(ORDERS, "INSERT INTO orders VALUES (1, 'from before the group')");
    var first = serve(toStdout("\"public.or*\""));
    db.execute("CREATE TABLE origins AS SELECT 7 AS id");
    assertThat(changes(first, 1))
        .isEqualTo(json("{\"operation\": \"SNAPSHOT\", \"before\": null, \"after\": {\"id\": 7}}"));
    awaitSnapshots(first);
    first.stop();

    db.execute(
        "CREATE TABLE fresh (id int PRIMARY KEY); INSERT INTO fresh VALUES (2); ALTER TABLE orders RENAME TO old; ALTER TABLE fresh RENAME TO orders");
    assertThat(changes(serve(toStdout("\"public.or*\"")), 2))
        .isEqualTo(
            json(
"""
{"operation": "TRUNCATE", "before": null, "after": null}
{"operation": "SNAPSHOT", "before": null, "after": {"id": 2}}
"""));
  }

  @Test
  void rowLevelSecurityStopsTheGroupAndNothingIsSentInPart() {
    String role = db.name() + "_cdc";
    db.execute(
        ORDERS,
"""
INSERT INTO orders VALUES (1), (2);
CREATE ROLE %1$s LOGIN REPLICATION PASSWORD 'secret'; GRANT CREATE ON DATABASE %2$s TO %1$s;
ALTER TABLE orders OWNER TO %1$s, ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY half ON orders USING (id = 1)
"""
            .formatted(role, db.name()));
    var service =
        launch(
                db.url(role, "secret"),
                TailraceProcess.oneGroup("public.orders", "stdout:", WITH_ROWS))
            .awaitReady();
    service.awaitLog(
        "Group orders has stopped. Row-level security would show a snapshot only part of public.orders");
    assertThat(service.output()).isEmpty();

    db.execute("ALTER ROLE " + role + " BYPASSRLS");
    service.api().ok("POST groups/orders/resume");
    events(service, 2);
  }

  @Test
  void aRowAboveTheLimitStopsOnlyItsGroupsAndComesWholeWithMoreHeap() {
    db.execute(
        ORDERS,
        "CREATE TABLE old (LIKE orders INCLUDING ALL)",
        "CREATE TABLE small (id int)",
        "INSERT INTO old VALUES (5, repeat('x', 20000000))");
    String config =
"""
groups:
  logged: {tables: public.orders, destination: stdout:}
  scanned: {tables: public.old, destination: stdout:, snapshot: true}
  small: {tables: public.small, destination: stdout:}
""";
    var tight = serve(config);
    db.execute(
        "INSERT INTO orders VALUES (7, repeat('0123456789', 10000000))",
        "INSERT INTO small VALUES (1)");
    tight.awaitLog("Group logged has stopped. The change to public.orders[7]");
    tight.awaitLog("Group scanned has stopped. The change to public.old[5]");
    assertThat(changes(tight, 1).getFirst().get("after")).hasToString("{\"id\":1}");
    tight.stop();

    String advised = tight.log().replaceFirst("(?s).*orders\\[7].*?(-Xmx\\d+m).*", "$1");
    var roomy =
        own(new TailraceProcess(db.url(), config, List.of(advised, "-XX:+UseSerialGC")))
            .awaitReady();
    roomy.awaitUntil(
        "both",
        () ->
            roomy.api().ok("GET groups").findValuesAsText("events").equals(List.of("1", "1", "0")));
    String output = roomy.output();
    assertThat(
            Stream.of("0123456789", "xx")
                .allMatch(part -> output.contains('"' + part.repeat(10_000_000) + '"')))
        .isTrue();
  }
}
