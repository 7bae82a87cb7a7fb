package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Replay;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import dev.tailrace.testing.Writers;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

/// A dead destination delays only its own group. The benchmark's part `outage` has the speeds.
class BacklogIT extends ServiceScenario {
  private static final int ROWS = 150_000;
  private static final int CHANGES = 2 * ROWS;

  private final KafkaBroker kafka = Servers.kafka();

  @Test
  void aDeadGroupsEventsWaitInTheBacklogAndTheLogIsReleased() {
    Topic alive = kafka.newTopic();
    var service = outage(alive, "10GB");

    service.awaitUntil(
        "the backlog", () -> service.api().group("dead").get("backlogEvents").asInt() == CHANGES);
    awaitConfirmed(service);
    assertThat(service.api().group("dead").get("backlogBytes").asLong()).isLessThan(100L * CHANGES);

    recover(service, alive, "10GB");
  }

  @Test
  void withTheBudgetSpentTheLogIsHeldAndTheOtherGroupCarriesOn() {
    Topic alive = kafka.newTopic();
    var service = outage(alive, "5MB");

    service.awaitUntil(
        "the log to be held behind the living group",
        () ->
            service.metric("tailrace_log_held{group=\"dead\"}") == 1
                && db.number(
                        "SELECT count(*) FROM tailrace.sources s, tailrace.checkpoints c WHERE c.consumer = 'group alive' AND c.commit_position > s.commit_position + 1e7")
                    == 1);
    assertThat(db.number("SELECT coalesce(sum(length(chunk)), 0) FROM tailrace.backlog"))
        .isLessThanOrEqualTo(5L << 20);
    assertThat(service.api().ok("GET errors").findValuesAsText("error_type")).contains("BUDGET");

    recover(service, alive, "5MB");
  }

  @Test
  void aHeldGroupCatchesUpWithoutARestartAndWithoutRepeatsForTheOther() {
    db.execute(Writers.TABLE);
    Topic alive = kafka.newTopic();
    Topic late = new Topic(kafka, db.name() + "-late");
    var service = serve(config("public.accounts", alive, late, "50KB"));
    try (var writers = new Writers(db)) {
      service.awaitUntil(
          "the budget to be spent",
          () -> service.api().group("dead").get("holdingLog").asBoolean());
      kafka.newTopic(late.name(), Map.of());
      service.awaitUntil(
          "the log to be let go", () -> !service.api().group("dead").get("holdingLog").asBoolean());
      long commits = writers.commits();
      service.awaitUntil("more commits", () -> writers.commits() > commits + 100);
    }
    for (Topic topic : List.of(alive, late)) {
      service.awaitUntil("the table", () -> Replay.of(topic).gives(db, "accounts"));
    }
    assertThat(Replay.of(alive).duplicates()).isZero();
  }

  @Test
  void aGroupThatAsksForItIsCutOffWithItsGapNamed() {
    db.execute(ORDERS);
    Topic late = new Topic(kafka, db.name() + "-late");
    String config =
        "backlog: {budget: 0}\n"
            + TailraceProcess.oneGroup(
                "public.orders", late.url(), "topic: {create: false}", "on-budget-spent: cut-off");
    var first = serve(config);
    db.execute("INSERT INTO orders VALUES (1)");
    first.awaitLog("cut off. Changes committed from 20");
    awaitConfirmed(first);
    first.close();

    kafka.newTopic(late.name(), Map.of());
    var service = serve(config);
    service.awaitLog("cut off");
    db.execute("INSERT INTO orders VALUES (2)");
    awaitConfirmed(service);
    service.api().ok("POST groups/orders/resume");
    service.awaitLog("works again");
    db.execute("INSERT INTO orders VALUES (3)");

    service.awaitUntil("the change after the gap", () -> late.size() > 0);
    late.forEach(record -> assertThat(record.key()).isEqualTo("public.orders[3]"));
  }

  @Test
  void deadLettersAreListedReplayedAndDiscarded() {
    db.execute(ORDERS);
    var picky = new AtomicBoolean(true);
    var taken = new CopyOnWriteArrayList<Integer>();
    var sink =
        own(
            new HttpSink(request -> {
              int id = Json.parse(request.text()).at("/data/after/id").asInt();
              request.answer(picky.get() && id < 3 ? 422 : taken.add(id) ? 202 : 500);
            }));
    String config =
        TailraceProcess.oneGroup("public.orders", sink.url("/"), "on-refusal: dead-letter");
    var first = serve(config);
    db.execute("INSERT INTO orders VALUES (1), (2), (3)");
    first.awaitUntil(
        "dead letters", () -> first.api().group("orders").get("deadLetters").asInt() == 2);
    first.stop();

    var service = serve(config);
    JsonNode letters = service.api().ok("GET groups/orders/dead-letters");
    assertThat(letters.findValuesAsText("key"))
        .containsExactly("public.orders[1]", "public.orders[2]");
    assertThat(letters.findValuesAsText("reason")).allMatch(reason -> reason.contains("422"));
    picky.set(false);
    service.api().ok("DELETE groups/orders/dead-letters?id=" + letters.at("/0/id"));
    assertThat(service.api().ok("POST groups/orders/dead-letters/replay").get("count").asInt())
        .isOne();

    service.awaitUntil(
        "the budget to be free", () -> service.metric("tailrace_budget_used_bytes") == 0);
    assertThat(taken).containsExactly(3, 2);
  }

  @Test
  void aStoppedGroupGoesOnFromTheRefusedEventWhenItIsResumed() {
    db.execute(ORDERS);
    Topic small = kafka.newTopic(db.name() + "-small", Map.of("max.message.bytes", "20000"));
    // More groups than get a producer to themselves, so that some share one with the stopped group.
    var others = IntStream.range(0, 6).mapToObj(_ -> kafka.newTopic()).toList();
    var service =
        serve(
            "groups:\n"
                + others.stream()
                    .map(topic ->
                        "  %s: {tables: public.orders, destination: '%s'}\n"
                            .formatted(topic.name(), topic.url()))
                    .collect(Collectors.joining()));
    service
        .api()
        .ok(
            "POST groups",
            "{'name': 'picky', 'tables': 'public.orders', 'destination': '%s'}"
                .formatted(small.url()));
    db.execute(
        "INSERT INTO orders SELECT 0, string_agg(md5(i::text), '') FROM generate_series(1, 5000) i; INSERT INTO orders SELECT generate_series(1, 2000)",
        "UPDATE orders SET note = 'short'");
    service.awaitUntil(
        "the stop", () -> service.api().group("picky").get("state").asText().equals("stopped"));
    for (Topic topic : others) {
      service.awaitUntil("the other groups", () -> Replay.of(topic).gives(db, "orders"));
    }

    var raise =
        new AlterConfigOp(
            new ConfigEntry("max.message.bytes", "1000000"), AlterConfigOp.OpType.SET);
    Machine.unchecked(() ->
        kafka
            .admin()
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, small.name()), List.of(raise)))
            .all()
            .get());
    service.awaitUntil(
        "the stopped group",
        () ->
            service.api().ok("POST groups/picky/resume").has("name")
                && Replay.of(small).gives(db, "orders"));
  }

  /// Writes more events than the heap could hold, and waits until the living group has them all.
  private TailraceProcess outage(Topic alive, String budget) {
    db.execute("CREATE TABLE counters (id int PRIMARY KEY, n int)");
    var service = start(alive, budget);
    db.execute(
        "INSERT INTO counters SELECT generate_series(1, " + ROWS + "), 0",
        "UPDATE counters SET n = 1");
    service.awaitUntil(
        "the living group",
        () ->
            service.api().group("alive").get("events").asInt() >= CHANGES
                && service.api().group("alive").get("lagSeconds").asDouble() == 0);
    return service;
  }

  private void recover(TailraceProcess killed, Topic alive, String budget) {
    killed.close();
    Topic revived = kafka.newTopic(db.name() + "-dead", Map.of());
    var service = start(alive, budget);
    service.awaitUntil(
        "the dead group",
        () -> revived.size() >= CHANGES && service.metric("tailrace_budget_used_bytes") == 0);
    awaitConfirmed(service);

    int[] seen = new int[ROWS + 1];
    revived.forEach(record -> {
      JsonNode row = Json.parse(record.value()).at("/data/after");
      int id = row.get("id").asInt();
      if (row.get("n").asInt() > seen[id]) {
        throw new AssertionError("The update of row " + id + " came before its insert.");
      }
      seen[id] = Math.max(seen[id], row.get("n").asInt() + 1);
    });
    assertThat(IntStream.of(seen).sum()).isEqualTo(CHANGES);
    assertThat(killed.log() + service.log()).doesNotContain("ERROR");
    alive.delete();
    revived.delete();
    db.execute("DROP TABLE counters");
  }

  private TailraceProcess start(Topic alive, String budget) {
    return own(new TailraceProcess(
            db.url(),
            config("public.counters", alive, new Topic(kafka, db.name() + "-dead"), budget),
            TailraceProcess.TUNED))
        .awaitReady();
  }

  /// The group `dead` stays so until its topic is created.
  private static String config(String table, Topic alive, Topic dead, String budget) {
    return
"""
backlog: {budget: %s}
groups:
  alive: {tables: %s, destination: "%s"}
  dead: {tables: %2$s, destination: "%s", topic: {create: false}}
"""
        .formatted(budget, table, alive.url(), dead.url());
  }
}
