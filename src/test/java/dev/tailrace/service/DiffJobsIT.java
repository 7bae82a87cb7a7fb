package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.ApiCalls;
import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TestDatabase;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Diffs through the API, and through groups. The service runs its users' SQL as a lesser login.
class DiffJobsIT extends StreamScenario {
  private static final String PEOPLE = "id int PRIMARY KEY, email text";

  private final TestDatabase elsewhere = Servers.postgres().newDatabase();
  private final String lesser = db.name() + "_lesser";
  private int seenEvents;

  @Override
  String prepare() {
    db.execute(
        "CREATE ROLE " + lesser + " LOGIN PASSWORD 'lesser-password'",
        "ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO " + lesser,
        "CREATE TABLE people (" + PEOPLE + "); CREATE TABLE orders (" + KEYED + ")");
    return """
    credentials:
      lesser: {identity: %s, secret: lesser-password}
    sql: {credential: lesser}
    sources:
      elsewhere: {url: "%s"}
      alias: {url: "%s"}
    groups:
      out:
        tables: [public.people, public.orders]
        destination: "stdout:"
        table-options:
          public.people: {mask: {email: redact}, filter: "row.id < 100"}
    """
        .formatted(lesser, elsewhere.url(), db.url().replace("127.0.0.1", "localhost"));
  }

  @BeforeEach
  void makeTables() {
    write(
        """
        CREATE TABLE {old} (%s); INSERT INTO {old} VALUES (1, 'a'), (2, 'b'), (3, 'c');
        CREATE TABLE {new} (%<s); INSERT INTO {new} VALUES (1, NULL), (2, 'b'), (4, 'd')
        """
            .formatted(KEYED));
    seenEvents = (int) service.output().lines().count();
  }

  @Test
  void keepsTheChangesUntilTheJobIsDeleted() {
    JsonNode job = done("");
    assertThat(counts(job)).containsExactly(1L, 1L, 1L);
    assertThat(changes(job).lines().map(Json::parse).map(DiffJobsIT::brief))
        .containsExactlyInAnyOrder("UPDATE 1 a null", "DELETE 3 c -", "INSERT 4 - d");
    assertThat(service.api().ok("GET diffs").get(0)).isEqualTo(job);
    assertThat(counts(done(", 'where': 'id > 1', 'ignore': ['note'], 'key': ['id']")))
        .containsExactly(1L, 0L, 1L);
    service.api().ok("DELETE " + path(job));
    service.api().refuses("GET " + path(job), "", 404, "id");
  }

  @Test
  void scriptsAndAppliesARepairAcrossSources() {
    db.execute(changes(done(", 'script': true")));
    assertThat(counts(done(""))).containsOnly(0L);
    elsewhere.execute(
        named("CREATE TABLE {old} (" + KEYED + "); INSERT INTO {old} VALUES (2, 'x'), (9, 'y')"));
    JsonNode job = done(", 'old-source': 'elsewhere', 'apply': true");
    assertThat(counts(job)).containsExactly(2L, 1L, 1L);
    assertThat(elsewhere.texts(named("SELECT t FROM {old} t ORDER BY id")))
        .containsExactly("(1,)", "(2,b)", "(4,d)");
    service.api().refuses("GET " + path(job) + "/changes", "", 409, "id");
  }

  @Test
  void refusesMistakes() {
    Map.of(
            "'group': 'out', 'apply': true",
            "apply",
            "'group': 'nobody'",
            "group",
            "'old-source': 'nowhere'",
            "old-source",
            "'new-source': '" + db.url() + "'",
            "new-source",
            "'old-database': 'x'",
            "old-database",
            "'tolerance': 'some'",
            "tolerance")
        .forEach(
            (more, field) -> service.api().refuses("POST diffs", body(", " + more), 400, field));
    Path file = Machine.write(Machine.folder("diff").resolve("rows.csv"), "id,note\n1,a\n");
    assertThat(problem("{'old': '" + file + "', 'new': '{new}'}")).contains("rows.csv");
    assertThat(problem(body(", 'key': ['note']"))).containsIgnoringCase("null");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", 'old-source': 'main', 'new-source': 'main'",
        ", 'old-source': 'alias', 'new-source': 'alias'"
      })
  void hasOnlyTheSqlLoginsRightsInTheHome(String sources) {
    assertThat(
            problem("{'old': 'tailrace.properties', 'new': 'tailrace.properties'" + sources + "}"))
        .containsAnyOf("permission denied", "GRANT");
    write("REVOKE DELETE ON {old} FROM " + lesser);
    assertThat(problem(body(sources + ", 'apply': true")))
        .containsAnyOf("permission denied", "GRANT");
    assertThat(counts(done(sources))).containsOnly(1L);
  }

  @Test
  void keepsOnlySoMuch() {
    write(
        "INSERT INTO {new} SELECT i, repeat('x', 10000) FROM generate_series(10, 1009) i",
        "INSERT INTO tailrace.diff_jobs (request, state, seen_at) SELECT '{}', 'done', now() - interval '1 day' FROM generate_series(1, 60)");
    JsonNode job = done("");
    assertThat(counts(job)).containsExactly(1001L, 1L, 1L);
    assertThat(job.get("truncated").asBoolean()).isTrue();
    assertThat(changes(job).lines().map(Json::parse).count()).isBetween(800L, 850L);
    assertThat(problem(body(", 'script': true"))).contains("8 MB");
    assertThat(service.api().ok("GET diffs")).hasSize(50);
  }

  @Test
  void aJobEndsWhenItIsDeletedOrItsInstanceDies() throws SQLException {
    String waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND locktype = 'advisory'";
    String blocked = body(", 'where': 'pg_advisory_xact_lock_shared(6) IS NOT NULL'");
    try (var blocker = db.connect()) {
      TestDatabase.execute(blocker, "SELECT pg_advisory_lock(6)");
      JsonNode deleted = start(blocked);
      service.awaitUntil("the job to wait", () -> db.number(waiting) > 0);
      service.api().ok("DELETE " + path(deleted));
      service.awaitUntil("its query to end", () -> db.number(waiting) == 0);

      JsonNode job = start(blocked);
      start(blocked);
      service.api().refuses("POST diffs", blocked, 409, "body");
      service.api().refuses("GET " + path(job) + "/changes", "", 409, "id");
      killAndRestart();
      db.execute("UPDATE tailrace.diff_jobs SET seen_at = seen_at - interval '20 seconds'");
      assertThat(ended(job).get("problem").asText()).contains("died");
    }
    assertThat(counts(done(", 'group': 'out'"))).containsOnly(1L);
  }

  @Test
  void sendsBatchesInOrderWithTheGroupsOtherEventsAndASnapshot() {
    write(
        "INSERT INTO {new} SELECT i, repeat('x', 1000) FROM generate_series(10, 6009) i",
        "INSERT INTO orders VALUES (1, 'before')");
    JsonNode job = start(body(", 'group': 'out'"));
    service.api().ok("POST groups/out/snapshots", "{'table': 'public.orders'}");
    assertThat(counts(ended(job))).containsExactly(6001L, 1L, 1L);
    assertThat(
            events().stream()
                .filter(event -> event.get("source").asText().endsWith(named("/public/{new}"))))
        .hasSize(6003);
    service.awaitUntil("the snapshot", () -> service.output().contains("\"SNAPSHOT\""));
    write("DELETE FROM orders");
    service.awaitUntil(
        "the last change",
        () -> service.output().chars().filter(c -> c == '\n').count() == seenEvents + 6006);

    List<JsonNode> events = events();
    assertThat(events).map(event -> event.get("id").asText()).doesNotHaveDuplicates();
    assertThat(events)
        .map(event -> event.get("sequence").asText())
        .isSorted()
        .doesNotHaveDuplicates();
    assertThat(events.stream().map(event -> event.at("/data/transaction/id")).distinct())
        .hasSizeGreaterThan(5);
    List<String> changes = events.stream().map(event -> brief(event.get("data"))).toList();
    assertThat(changes)
        .startsWith("INSERT 1 - before")
        .contains("UPDATE 1 a null", "DELETE 3 c -", "INSERT 4 - d")
        .endsWith("DELETE 1 before -");
  }

  @Test
  void theOptionsOfEitherTableApply() {
    write(
        "CREATE TABLE {copy} ("
            + PEOPLE
            + "); INSERT INTO {copy} VALUES (1, 'hidden@copy'), (200, 'hidden@filtered')",
        "INSERT INTO people VALUES (1, 'hidden@people')",
        "CREATE VIEW {peek} AS TABLE people");
    for (String sides :
        List.of("'old': '{copy}', 'new': 'people'", "'old': 'people', 'new': '{copy}'")) {
      assertThat(ended(start("{'group': 'out', " + sides + "}")).get("state").asText())
          .isEqualTo("done");
    }
    assertThat(events())
        .map(event ->
            event.at("/data/operation").asText() + " " + event.at("/data/after/email").asText())
        .containsExactly("INSERT REDACTED", "UPDATE REDACTED", "UPDATE REDACTED");
    assertThat(problem("{'group': 'out', 'old': '{copy}', 'new': '{peek}'}"))
        .contains("\"email\"", "public.people hide");
    assertThat(
            service.command(
                ServiceScenario.WITH_TOKEN,
                "diff",
                named("{old}"),
                named("{new}"),
                "--group",
                "out"))
        .startsWith("1\n")
        .contains("inserts: 1, updates: 1, deletes: 1");
    assertThat(service.output()).doesNotContain("hidden@");
  }

  @Test
  void aPausedGroupKeepsTheEventsThroughACrash() {
    service.api().ok("POST groups/out/pause");
    done(", 'group': 'out'");
    assertThat(events()).isEmpty();
    killAndRestart();
    service.api().ok("POST groups/out/resume");
    service.awaitUntil(
        "the events",
        () -> service.output().lines().filter(line -> line.contains(named("{new}"))).count() == 3);
    // Changes of other tests may come again, and have to be over before the next test counts.
    done(", 'group': 'out'");
  }

  @Test
  void failsIfTheLogIsInterruptedBeforeTheEventsAreDurable() {
    var requests = new AtomicInteger();
    try (var silent =
        new HttpSink(request -> {
          if (request.text().contains("specversion")) {
            requests.incrementAndGet();
          } else {
            request.answer(200);
          }
        })) {
      service
          .api()
          .ok("POST groups", "{'name': 'silent', 'destination': '" + silent.url("/") + "'}");
      JsonNode job = start(body(", 'group': 'silent'"));
      service.awaitUntil("an event", () -> requests.get() > 0);
      db.execute(
          "SELECT pg_terminate_backend(active_pid) FROM pg_replication_slots WHERE database = current_database()");
      assertThat(ended(job).get("problem").asText()).contains("known to be durable");
      service.api().ok("DELETE groups/silent?force=true");
    }
  }

  private String body(String more) {
    return named("{'old': '{old}', 'new': '{new}'" + more + "}");
  }

  private JsonNode start(String body) {
    ApiCalls.Reply reply = service.api().call("POST diffs", named(body));
    assertThat(reply.status()).as(reply.text()).isEqualTo(202);
    return reply.json();
  }

  private JsonNode ended(JsonNode job) {
    service.awaitUntil(
        "the job",
        () -> !service.api().ok("GET " + path(job)).get("state").asText().equals("running"));
    return service.api().ok("GET " + path(job));
  }

  private JsonNode done(String more) {
    JsonNode job = ended(start(body(more)));
    assertThat(job.get("state").asText()).as("%s", job).isEqualTo("done");
    return job;
  }

  private String problem(String body) {
    JsonNode job = ended(start(body));
    assertThat(job.get("state").asText()).as("%s", job).isEqualTo("failed");
    return job.get("problem").asText();
  }

  private String changes(JsonNode job) {
    return service.api().call("GET " + path(job) + "/changes", "").text();
  }

  /// Those since the test began.
  private List<JsonNode> events() {
    String output = service.output();
    return output
        .substring(0, output.lastIndexOf('\n') + 1)
        .lines()
        .skip(seenEvents)
        .map(Json::parse)
        .toList();
  }

  private static String path(JsonNode job) {
    return "diffs/" + job.get("id");
  }

  private static List<Long> counts(JsonNode job) {
    return Stream.of("inserts", "updates", "deletes").map(name -> job.get(name).asLong()).toList();
  }

  private static String brief(JsonNode data) {
    return Stream.of(
            data.get("operation"),
            data.at(data.get("after").isNull() ? "/before/id" : "/after/id"),
            data.at("/before/note"),
            data.at("/after/note"))
        .map(value -> value.isMissingNode() ? "-" : value.asText())
        .collect(Collectors.joining(" "));
  }
}
