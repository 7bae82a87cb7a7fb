package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.ApiCalls;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import dev.tailrace.testing.Writers;
import java.util.Map;
import org.junit.jupiter.api.Test;

/// Two real replicas, under load.
class ReplicasIT extends ServiceScenario {
  /// Each run adds the net change of its window, so one that committed twice would show in the
  /// sums.
  private static final String TASK =
      """
      CREATE TABLE ledger (balance bigint, accounts bigint);
      CREATE STREAM moves ON TABLE accounts;
      CREATE TASK book WHEN SYSTEM$STREAM_HAS_DATA('moves') AS BEGIN
        INSERT INTO ledger SELECT sum(sign * balance), sum(sign)
        FROM moves, LATERAL (SELECT CASE METADATA$ACTION WHEN 'INSERT' THEN 1 ELSE -1 END) s (sign);
        SELECT pg_sleep(0.1);
      END;
      ALTER TASK book RESUME;
      """;

  private final Topic topic = Servers.kafka().newTopic();
  private final String config = TailraceProcess.oneGroup("public.accounts", topic.url());

  @Test
  void losesNothingAndCommitsNoRunTwiceThroughAKillAFreezeAndARollingRestart() {
    db.execute(Writers.TABLE);
    var first = serve(config);
    var second = serve(config);
    SqlCalls.run(second, TASK);
    TailraceProcess last;
    try (var writers = new Writers(db)) {
      awaitFlow(first, topic, writers);
      assertThat(owns(first)).isTrue();
      first.close();
      awaitWork(second, writers);

      var third = serve(config);
      second.signal("STOP");
      awaitWork(third, writers);
      second.signal("CONT");
      second.awaitLog("has expelled this one");
      second.awaitUntil(
          "it to stand by",
          () -> second.isReady() && second.api().ok("GET status").get("replicas").size() == 2);
      assertThat(owns(second)).isFalse();

      third.stop();
      awaitWork(second, writers);
      last = serve(config);
      second.stop();
      awaitWork(last, writers);
      assertThat(second.log() + third.log() + last.log()).doesNotContain("\tat ", "PgException");
    }
    assertReplays(last, topic);
    last.awaitUntil(
        "the ledger to agree",
        () ->
            db.text(
                    "SELECT (SELECT (sum(balance), sum(accounts)) FROM ledger) = (SELECT (sum(balance)::numeric, count(*)::numeric) FROM accounts)")
                .equals("t"));
    assertThat(db.number("SELECT count(*) FROM tailrace.task_runs WHERE state LIKE 'FAILED%'"))
        .isZero();
  }

  @Test
  void endsAFrozenOwnersConnectionsToASourceApartFromTheHome() {
    db.execute(Writers.TABLE);
    String home = Servers.postgres().newDatabase().url();
    String apart = apartFromHome("public.accounts", topic.url());
    var frozen = launch(home, apart).awaitReady();
    var standby = launch(home, apart).awaitReady();
    String name =
        db.text(
            "SELECT application_name FROM pg_stat_activity JOIN pg_replication_slots ON pid = active_pid WHERE database = current_database()");
    try (var writers = new Writers(db)) {
      awaitFlow(frozen, topic, writers);
      frozen.signal("STOP");
      assertThat(standby.api().call("GET status", "").status()).isEqualTo(200);
      standby.awaitUntil(
          "its connections to end",
          () ->
              db.number(
                      "SELECT count(*) FROM pg_stat_activity WHERE application_name = '"
                          + name
                          + "'")
                  == 0);
      awaitFlow(standby, topic, writers);
    }
    assertReplays(standby, topic);
  }

  @Test
  void aStandbyAnswersForTheOwner() {
    db.execute(
        ORDERS,
        "CREATE TABLE earlier (LIKE orders INCLUDING ALL)",
        "INSERT INTO orders VALUES (1, 'a')");
    var keyed = Map.of("TAILRACE_MASTER_KEY", "k".repeat(40));
    var owner = serve("", keyed);
    owner.api().ok("POST sources/main/enable");
    var standby = serve("", keyed);
    ApiCalls api = standby.api();

    api.ok("PUT credentials/salt", "{'secret': '" + "s".repeat(32) + "'}");
    api.ok(
        "POST groups", "{'name': 'orders', 'tables': 'public.orders', 'destination': 'stdout:'}");
    api.refuses(
        "POST groups",
        "{'name': 'orders', 'tables': 'public.orders', 'destination': 'stdout:'}",
        409,
        "name");
    api.refuses("POST groups/orders/tables", "{'tables': 'public.nothing'}", 400, "tables");
    api.refuses("GET groups/nothing", "", 404, "name");
    assertThat(owner.api().ok("GET credentials").findValuesAsText("name")).containsExactly("salt");

    api.ok("POST groups/orders/snapshots", "{}");
    events(owner, 1);
    assertThat(api.ok("POST groups/orders/pause").get("state").asText()).isEqualTo("paused");
    assertThat(owner.api().group("orders").get("state").asText()).isEqualTo("paused");
    api.ok("POST groups/orders/resume");
    api.ok("POST diffs", "{'old': 'earlier', 'new': 'orders', 'group': 'orders'}");
    events(owner, 2);

    assertThat(
            SqlCalls.run(
                standby,
                "CREATE STREAM s ON TABLE orders; INSERT INTO orders VALUES (2, 'b'); SELECT id FROM s"))
        .containsExactly("2");
    events(owner, 3);
    assertThat(standby.command(WITH_TOKEN, "status"))
        .startsWith("0\n")
        .contains("capturing", "delivering", "REPLICA");
    assertThat(standby.output()).isEmpty();

    api.ok("POST sources/main/disable?force=true");
    assertThat(owner.api().ok("GET sources/main").get("state").asText()).isEqualTo("disabled");
    assertThat(db.number("SELECT count(*) FROM tailrace.calls")).isZero();
  }

  @Test
  void theNewestFileWinsAndAnOlderOneDoesNotComeBack() {
    db.execute(ORDERS, Writers.TABLE);
    var older = serve(toStdout("public.orders"));
    var newer = serve(toStdout("public.orders, public.accounts"));
    db.execute("INSERT INTO accounts VALUES (1)");
    events(newer, 1);
    awaitConfirmed(newer);

    newer.close();
    older.awaitUntil(
        "the alert",
        () ->
            older.metric("tailrace_sources_unowned") == 1
                && older.metric("tailrace_replicas") == 1);
    db.execute("INSERT INTO accounts VALUES (2)");
    assertThat(older.api().ok("GET sources/main").get("problem").asText())
        .contains("another configuration file");
    assertThat(
            events(serve(toStdout("public.orders, public.accounts")), 1)
                .getFirst()
                .at("/data/after/id")
                .asInt())
        .isEqualTo(2);
  }

  @Test
  void aNewReplicaIsHandedAFailingSourceWhichItsPasswordMends() {
    String role = db.name() + "_reader";
    db.execute(ORDERS, "CREATE ROLE " + role + " LOGIN SUPERUSER PASSWORD 'old'");
    String yaml =
        "sources: {shop: {url: '"
            + db.url(role, "${SECRET}")
            + "'}}\n"
            + TailraceProcess.oneGroup("public.orders", "stdout:", "source: shop");
    var stale = serve(yaml, Map.of("SECRET", "old"));
    db.execute(
        "ALTER ROLE " + role + " PASSWORD 'new'",
        "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = '" + role + "'",
        "INSERT INTO orders VALUES (1)");
    stale.awaitLog("password authentication failed");
    events(serve(yaml, Map.of("SECRET", "new")), 1);
  }

  private static boolean owns(TailraceProcess service) {
    return service.get("/q/metrics").body().contains("tailrace_source_up{source=\"main\"} 1");
  }

  private void awaitWork(TailraceProcess service, Writers writers) {
    service.awaitUntil("the takeover", () -> owns(service));
    awaitFlow(service, topic, writers);
    long runs = db.number("SELECT count(*) FROM ledger");
    service.awaitUntil("more runs", () -> db.number("SELECT count(*) FROM ledger") >= runs + 2);
  }
}
