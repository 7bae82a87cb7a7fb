package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.Replay;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import dev.tailrace.testing.Writers;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;

/// A test of the packaged service, with a database of its own. What it starts is ended after it.
abstract class ServiceScenario {

  static final String ORDERS = "CREATE TABLE orders (id int PRIMARY KEY, note text)";

  static final Map<String, String> WITH_TOKEN = Map.of("TAILRACE_TOKEN", TailraceProcess.TOKEN);

  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  TestDatabase db = Servers.postgres().newDatabase();

  @AfterEach
  void endWhatWasStarted() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
    Servers.postgres()
        .database("postgres")
        .execute(
            "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
  }

  <T extends AutoCloseable> T own(T resource) {
    started.push(resource);
    return resource;
  }

  /// Moves the test to a server that it may stop.
  PostgresServer ownPostgres(String... settings) {
    var server = own(new PostgresServer(settings));
    db = server.newDatabase();
    return server;
  }

  TailraceProcess launch(String home, String yaml) {
    return own(new TailraceProcess(home, yaml, TailraceProcess.QUICK));
  }

  TailraceProcess serve(String yaml, Map<String, String> environment) {
    return own(new TailraceProcess(db.url(), yaml, TailraceProcess.QUICK, environment))
        .awaitReady();
  }

  TailraceProcess serve(String yaml) {
    return launch(db.url(), yaml).awaitReady();
  }

  static String toStdout(String tables) {
    return TailraceProcess.oneGroup(tables, "stdout:");
  }

  /// The test's database as the source `shop`, for a home elsewhere.
  String apartFromHome(String tables, String destination) {
    return "sources:\n  shop:\n    url: "
        + db.url()
        + "\n"
        + TailraceProcess.oneGroup(tables, destination, "source: shop");
  }

  static void awaitSnapshots(TailraceProcess service) {
    service.awaitUntil(
        "the snapshots",
        () ->
            !service
                .api()
                .ok("GET groups/orders/snapshots")
                .findValuesAsText("state")
                .contains("pending"));
  }

  /// Waits for exactly this many events on the standard output.
  static List<JsonNode> events(TailraceProcess service, int count) {
    service.awaitUntil(
        count + " events", () -> service.output().chars().filter(c -> c == '\n').count() >= count);
    List<JsonNode> events = service.output().lines().map(Json::parse).toList();
    assertThat(events).hasSize(count);
    return events;
  }

  /// Each event's data, without its schema and its transaction.
  static List<JsonNode> changes(TailraceProcess service, int count) {
    return events(service, count).stream()
        .<JsonNode>map(
            event -> ((ObjectNode) event.get("data")).remove(List.of("schema", "transaction")))
        .toList();
  }

  /// One JSON document a line.
  static List<JsonNode> json(String lines) {
    return lines.lines().map(Json::parse).toList();
  }

  String slot() {
    return db.text(
        "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
  }

  String identity(String table) {
    return db.text("SELECT relreplident FROM pg_class WHERE oid = '" + table + "'::regclass");
  }

  int version() {
    return (int) db.number("SHOW server_version_num") / 10_000;
  }

  /// Waits until the slot has been confirmed up to the log's present end.
  void awaitConfirmed(TailraceProcess service) {
    String end = db.text("SELECT pg_current_wal_lsn()");
    service.awaitUntil(
        "the slot to reach " + end,
        () ->
            db.number(
                    "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND confirmed_flush_lsn >= '"
                        + end
                        + "'")
                == 1);
  }

  /// The service ends with two lines, the cause and the mend, and leaves nothing in the database.
  void assertRefused(TailraceProcess service, String cause, String mend) {
    assertThat(service.awaitExit()).as(service.log()).isEqualTo(2);
    assertThat(service.log().lines())
        .satisfiesExactly(
            first -> assertThat(first).contains(cause),
            second -> assertThat(second).contains(mend));
    assertThat(
            db.texts(
                """
                SELECT slot_name FROM pg_replication_slots WHERE slot_name LIKE 'tailrace%' AND database = current_database()
                UNION ALL SELECT pubname FROM pg_publication WHERE pubname LIKE 'tailrace%'
                UNION ALL SELECT nspname FROM pg_namespace WHERE nspname = 'tailrace'
                UNION ALL SELECT relname FROM pg_class WHERE relreplident = 'f'
                """))
        .isEmpty();
  }

  static void awaitFlow(TailraceProcess service, Topic topic, Writers writers) {
    long size = topic.size();
    long commits = writers.commits();
    service.awaitUntil(
        "events to flow", () -> writers.commits() > commits + 150 && topic.size() > size + 1000);
  }

  Replay assertReplays(TailraceProcess service, Topic topic) {
    service.awaitUntil("the topic to give the table", () -> Replay.of(topic).gives(db, "accounts"));
    return Replay.of(topic);
  }
}
