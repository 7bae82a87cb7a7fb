package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.Mirror;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/// One service, which polls a standby that has no logical log, as a role that may only select.
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PollingIT {
  private static final String TYPED =
      """
      true, '\\x00ff', 1, 2, 3, 4, 'null', '{"a": [1]}', '-0', 'NaN', '2027-01-05', '2027-01-05 10:30:45.123',
      '2027-01-05 10:30:45+02', '10:30:45+02', 1.50, '{{1,NULL},{3,4}}', '{(1,1),(0,0);(2,2),(1,1)}', '{"2027-01-05 10:30"}', 7, '', NULL
      """;

  private final PostgresServer primary = new PostgresServer("wal_level = replica");
  private final TestDatabase db = primary.newDatabase();
  private final TestDatabase home = Servers.postgres().newDatabase();
  private PostgresServer standby;
  private TailraceProcess service;

  @BeforeAll
  void start() {
    db.execute(
        """
        CREATE ROLE reader LOGIN PASSWORD 'planted-reader';
        ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader;
        """);
    standby = primary.newStandby();
    // So that a commit can be read on the standby as soon as it returns.
    db.execute(
        "ALTER SYSTEM SET synchronous_standby_names = 'standby'",
        "ALTER SYSTEM SET synchronous_commit = remote_apply",
        "SELECT pg_reload_conf()");
    service =
        new TailraceProcess(
                home.url(),
                """
                sources:
                  erp:
                    url: %s
                    poll: 200ms
                    keys:
                      public.*_view: [ID]
                      public.miskeyed: [nothing]
                """
                    .formatted(standby.database(db.name()).url("reader", "planted-reader")),
                TailraceProcess.QUICK)
            .awaitReady();
    service.awaitUntil(
        "the standby",
        () -> db.number("SELECT count(*) FROM pg_stat_replication WHERE sync_state = 'sync'") == 1);
  }

  @AfterEach
  void dropGroups() {
    service
        .api()
        .ok("GET groups")
        .forEach(group ->
            service.api().ok("DELETE groups/" + group.get("name").asText() + "?force=true"));
    assertThat(service.log()).doesNotContain("\tat ", "planted-reader");
  }

  @AfterAll
  void stop() {
    service.close();
    standby.close();
    primary.close();
  }

  @Test
  void sendsAViewsNetChangesAfterItsBaseline() {
    db.execute(
        """
        CREATE TABLE net (id int, note text);
        INSERT INTO net VALUES (1, NULL), (2, 'b'), (3, 'c'), (4, ''), (5, 'e');
        CREATE VIEW net_view AS SELECT * FROM net
        """);
    group("net_view", false);
    db.execute(
        """
        UPDATE net SET note = CASE id WHEN 1 THEN 'a' END WHERE id IN (1, 4);
        UPDATE net SET note = note WHERE id = 2;
        DELETE FROM net WHERE id = 3;
        INSERT INTO net VALUES (6, 'f'), (7, 'g');
        DELETE FROM net WHERE id = 7
        """);

    assertThat(changes("net_view", 4))
        .containsExactly(
            "DELETE {id:3,note:c} null",
            "UPDATE {id:1,note:null} {id:1,note:a}",
            "UPDATE {id:4,note:} {id:4,note:null}",
            "INSERT null {id:6,note:f}");
    assertThat(events("net_view").getFirst().at("/data/schema/key")).hasToString("[\"id\"]");
    service.awaitUntil(
        "the log to be pruned",
        () -> home.number("SELECT count(*) FROM tailrace.poll_changes") == 0);
    service.api().refuses("POST groups/net_view/snapshots", "{'where': 'id > 1'}", 400, "where");

    dropGroups();
    service.awaitUntil(
        "the version to go",
        () ->
            home.number("SELECT count(*) FROM tailrace.polled_tables WHERE table_name = 'net_view'")
                == 0);
  }

  @Test
  void comparesKeylessRowsAsAMultiset() {
    db.execute("CREATE TABLE bag (note json); INSERT INTO bag VALUES ('1'), ('1'), ('1'), (NULL)");
    group("bag", true);
    assertThat(changes("bag", 4)).allMatch(change -> change.startsWith("SNAPSHOT"));
    db.execute("TRUNCATE bag; INSERT INTO bag VALUES ('1'), ('1'), (NULL), (NULL)");

    assertThat(changes("bag", 6).subList(4, 6))
        .containsExactly("DELETE {note:1} null", "INSERT null {note:null}");
  }

  @Test
  void givesValuesAsTheLogDoes() {
    String table =
        """
        CREATE DOMAIN amount AS int;
        CREATE TABLE typed (a bool, b bytea, c int8, d int2, e int4, f oid, g json, h jsonb, i float4, j float8, k date,
          l timestamp(3), m timestamptz, n timetz(2), o numeric(5, 2), p int[], q box[], r timestamp(0)[], s amount, t text, u text)
        """;
    db.execute(table);
    home.execute(table);
    group("typed", false);
    service.api().ok("POST sources/main/enable");
    service
        .api()
        .ok(
            "POST groups",
            "{'name': 'logged', 'tables': ['public.typed'], 'destination': 'stdout:'}");
    List.of(db, home).forEach(each -> each.execute("INSERT INTO typed VALUES (" + TYPED + ")"));

    changes("typed", 2);
    var data =
        events("typed").stream()
            .map(event -> ((ObjectNode) event.get("data")).without("transaction"))
            .toList();
    assertThat(data.getFirst()).isEqualTo(data.getLast());
    service.api().ok("POST sources/main/disable?force=true");
  }

  @Test
  void snapshotsTablesThatKeepChanging() {
    db.execute(
        """
        CREATE TABLE busy_keyed (id int PRIMARY KEY, n int);
        INSERT INTO busy_keyed SELECT g, 0 FROM generate_series(1, 6000) g;
        CREATE VIEW busy_bag AS SELECT id % 100 AS id, n FROM busy_keyed
        """);
    var done = new AtomicBoolean();
    var writer =
        CompletableFuture.runAsync(() -> {
          while (!done.get()) {
            db.execute("UPDATE busy_keyed SET n = n + 1 WHERE random() < 0.005");
          }
        });
    try {
      group("busy_*", true);
      service.awaitUntil(
          "the snapshots",
          () ->
              service
                  .api()
                  .ok("GET groups/busy_/snapshots")
                  .findValuesAsText("state")
                  .equals(List.of("done", "done")));
    } finally {
      done.set(true);
      writer.join();
    }

    awaitMirror("busy_keyed");
    awaitMirror("busy_bag");
    assertThat(Mirror.of("busy_keyed", List.of(service.output())).contradictions()).isZero();
  }

  @Test
  void followsColumnsInGroupsAndStreams() {
    db.execute(
        """
        CREATE TABLE shape (id int, gone text, note text, extra text);
        INSERT INTO shape VALUES (1, 'x', '10', 'new'), (2, 'y', '20', NULL);
        CREATE VIEW shape_view AS SELECT id, gone, note FROM shape
        """);
    SqlCalls.run(
        service, "CREATE STREAM shapes ON TABLE erp.public.shape_view SHOW_INITIAL_ROWS = TRUE");
    assertThat(
            SqlCalls.run(
                service,
                "CREATE TABLE taken AS SELECT id, gone FROM shapes; SELECT * FROM taken ORDER BY id"))
        .containsExactly("1|x", "2|y");
    group("shape_view", false);

    db.execute("DROP VIEW shape_view; CREATE VIEW shape_view AS SELECT extra, id, note FROM shape");
    assertThat(changes("shape_view", 1))
        .containsExactly("UPDATE {extra:null,id:1,note:10} {extra:new,id:1,note:10}");
    service.awaitUntil(
        "the stream", () -> !SqlCalls.run(service, "SELECT id FROM shapes").isEmpty());
    assertThat(
            SqlCalls.run(
                service,
                "SELECT id, extra, METADATA$ACTION, METADATA$ISUPDATE FROM shapes ORDER BY 3"))
        .containsExactly("1|NULL|DELETE|t", "1|new|INSERT|t");

    db.execute("DROP VIEW shape_view; CREATE VIEW shape_view AS SELECT id, note::int FROM shape");
    assertThat(changes("shape_view", 5).stream().skip(1).map(change -> change.split(" ", -1)[0]))
        .containsExactly("DELETE", "DELETE", "INSERT", "INSERT");
    assertThat(events("shape_view").get(1).at("/data/before/note").isTextual()).isTrue();
    assertThat(events("shape_view").get(3).at("/data/after/note").isInt()).isTrue();
    assertThat(
            SqlCalls.run(
                service,
                "SELECT note + 1 FROM shapes WHERE METADATA$ACTION = 'INSERT' ORDER BY id"))
        .containsExactly("11", "21");
    SqlCalls.run(service, "DROP STREAM shapes");
  }

  @Test
  void namesWhatIsWrongWithOneTableWhileOthersGoOn() {
    db.execute(
        """
        CREATE TABLE sick (id int, note text); INSERT INTO sick VALUES (1, 'a');
        CREATE VIEW sick_view AS SELECT * FROM sick;
        CREATE TABLE sound (id int PRIMARY KEY)
        """);
    group("sick_view", false);
    group("sound", false);

    db.execute("INSERT INTO sick VALUES (1, 'twin')");
    awaitProblem("Cannot poll public.sick_view: more than one row has the key id = \"1\".");
    db.execute("INSERT INTO sound VALUES (1)");
    changes("sound", 1);
    db.execute("UPDATE sick SET id = NULL WHERE note = 'twin'");
    awaitProblem("a row has a null in the key id = NULL.");
    db.execute("DROP VIEW sick_view");
    awaitProblem("public.sick_view: it has been dropped or renamed.");

    db.execute(
        "UPDATE sick SET id = 2 WHERE id IS NULL; CREATE VIEW sick_view AS SELECT * FROM sick");
    assertThat(changes("sick_view", 1)).containsExactly("INSERT null {id:2,note:twin}");
    service.awaitUntil("health", () -> problem().isEmpty());
  }

  @Test
  void goesOnAfterAnOutage() {
    db.execute("CREATE TABLE patient (id int PRIMARY KEY)");
    group("patient", false);
    standby.stop("fast");
    db.execute("SET synchronous_commit = local; INSERT INTO patient VALUES (1)");
    service.awaitUntil(
        "the outage",
        () -> service.api().ok("GET sources/erp").get("state").asText().equals("failing"));
    standby.start();

    assertThat(changes("patient", 1)).containsExactly("INSERT null {id:1}");
    service.awaitUntil("health", () -> problem().isEmpty());
  }

  @Test
  void refusesWhatCannotBePolled() {
    db.execute(
        """
        CREATE TABLE miskeyed (id int);
        CREATE TABLE hidden (id int); REVOKE SELECT ON hidden FROM reader;
        CREATE VIEW twins_view AS SELECT 1 AS id FROM generate_series(1, 2)
        """);
    Map.of(
            "miskeyed",
            "has no column \\\"nothing\\\"",
            "hidden",
            "permission denied for table hidden",
            "absent",
            "public.absent does not exist")
        .forEach((table, cause) ->
            assertThat(service.api().call("POST groups", definition(table, false)).text())
                .contains(cause));
    assertThat(SqlCalls.error(service, "CREATE STREAM twins ON TABLE erp.public.twins_view"))
        .contains("more than one row has the key");

    Map.of(
            "'poll': '30'",
            "poll",
            "'poll': '1ms'",
            "poll",
            "'keys': {'public.a': 'id'}",
            "keys",
            "'poll': '1s', 'keys': {'a': 'id'}",
            "keys.a")
        .forEach((settings, field) ->
            service
                .api()
                .refuses(
                    "POST sources/bad/enable",
                    "{'url': 'postgresql://127.0.0.1:%d/x', %s}".formatted(db.port(), settings),
                    400,
                    field));
  }

  private static String definition(String tables, boolean snapshot) {
    return "{'name': '%s', 'source': 'erp', 'tables': ['public.%s'], 'destination': 'stdout:', 'snapshot': %b}"
        .formatted(tables.replace("*", ""), tables, snapshot);
  }

  private void group(String tables, boolean snapshot) {
    service.api().ok("POST groups", definition(tables, snapshot));
  }

  private List<JsonNode> events(String table) {
    String output = service.output();
    return output
        .substring(0, output.lastIndexOf('\n') + 1)
        .lines()
        .filter(line -> line.contains("/public/" + table + "\""))
        .map(Json::parse)
        .toList();
  }

  /// Waits for exactly this many, and gives each as its operation and rows, without quotes.
  private List<String> changes(String table, int count) {
    service.awaitUntil(count + " events of " + table, () -> events(table).size() >= count);
    assertThat(events(table)).hasSize(count);
    return events(table).stream()
        .map(event -> event.get("data"))
        .map(data ->
            "%s %s %s"
                .formatted(data.get("operation"), data.get("before"), data.get("after"))
                .replace("\"", ""))
        .toList();
  }

  private void awaitMirror(String table) {
    service.awaitUntil(
        "a copy of " + table, () -> Mirror.of(table, List.of(service.output())).gives(db, table));
  }

  private String problem() {
    return service.api().ok("GET sources/erp").path("problem").asText("");
  }

  private void awaitProblem(String text) {
    service.awaitUntil(text, () -> problem().contains(text));
  }
}
