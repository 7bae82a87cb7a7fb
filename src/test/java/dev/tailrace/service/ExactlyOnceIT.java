package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Json;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Replay;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import dev.tailrace.testing.Writers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

class ExactlyOnceIT extends ServiceScenario {
  private static final int ROWS = 150_000;

  private final Topic topic = Servers.kafka().newTopic();

  @Test
  void sendsNoChangeTwiceThroughCrashesAndTheBacklog() {
    db.execute(Writers.TABLE);
    String yaml = TailraceProcess.oneGroup("public.accounts", topic.url(), "exactly-once: true");
    TailraceProcess service = serve(yaml);
    try (var writers = new Writers(db)) {
      for (int crash = 0; crash < 3; crash++) {
        awaitFlow(service, topic, writers);
        if (crash == 1) {
          // What is stored after the last checkpoint is stored again by the next run.
          service.api().ok("POST groups/orders/pause");
          long commits = writers.commits();
          service.awaitUntil("a backlog", () -> writers.commits() > commits + 200);
        }
        service.close();
        service = serve(yaml);
        service.api().ok("POST groups/orders/resume");
      }
    }

    assertThat(assertReplays(service, topic).duplicates()).isZero();
  }

  @Test
  void sendsNoRowOfASnapshotTwiceThroughCrashes() {
    db.execute(
        ORDERS,
        "INSERT INTO orders SELECT i, md5(i::text) FROM generate_series(1, " + ROWS + ") i");
    String yaml =
        TailraceProcess.oneGroup(
            "public.orders", topic.url(), "exactly-once: true", "snapshot: true");
    for (int third = 1; third <= 2; third++) {
      long size = ROWS / 4L * third;
      try (TailraceProcess service = launch(db.url(), yaml)) {
        service.awaitUntil("part of the snapshot", () -> topic.size() > size);
      }
    }
    TailraceProcess service = serve(yaml);
    awaitSnapshots(service);

    var ids = new ArrayList<Integer>();
    service.awaitUntil(
        "every row",
        () -> {
          ids.clear();
          topic.forEach(record -> ids.add(Json.parse(record.value()).at("/data/after/id").asInt()));
          return Set.copyOf(ids).size() == ROWS;
        });
    assertThat(ids.size()).isEqualTo(ROWS);
  }

  @Test
  void aSnapshotWaitsForBudgetWhileLiveChangesGoOn() {
    db.execute(ORDERS, "INSERT INTO orders VALUES (1, 'old')");
    String yaml =
        TailraceProcess.oneGroup(
            "public.orders",
            topic.url(),
            "exactly-once: true",
            "snapshot: true",
            "on-budget-spent: cut-off");
    TailraceProcess starved = serve("backlog: {budget: 0}\n" + yaml);
    starved.awaitUntil(
        "the note",
        () -> starved.api().ok("GET groups/orders/snapshots").toString().contains("has no room"));

    db.execute("INSERT INTO orders VALUES (2, 'live')");
    starved.awaitUntil("the live change", () -> operations().equals(List.of("INSERT")));
    assertThat(starved.log()).doesNotContain("cut off");
    starved.stop();

    serve(yaml)
        .awaitUntil(
            "the rows", () -> operations().equals(List.of("INSERT", "SNAPSHOT", "SNAPSHOT")));
  }

  @Test
  void showsNothingOfATransactionWithARefusedEventUntilItIsMended() {
    db.execute(ORDERS);
    TailraceProcess service =
        serve(
            TailraceProcess.oneGroup(
                "public.orders",
                topic.url(),
                "exactly-once: true",
                "kafka: {compression.type: none}"));

    db.execute("INSERT INTO orders VALUES (1, 'small'), (2, repeat('x', 1200000)), (3, 'small')");
    service.awaitLog("max.message.bytes");
    var limit =
        new AlterConfigOp(
            new ConfigEntry("max.message.bytes", "2000000"), AlterConfigOp.OpType.SET);
    Machine.unchecked(() ->
        Servers.kafka()
            .admin()
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic.name()), List.of(limit)))
            .all()
            .get());
    service.api().ok("POST groups/orders/resume");

    service.awaitUntil("the rows", () -> Replay.of(topic).gives(db, "orders"));
    assertThat(Replay.of(topic).duplicates()).isZero();
  }

  private List<String> operations() {
    var all = new ArrayList<String>();
    topic.forEach(record -> all.add(Json.parse(record.value()).at("/data/operation").asText()));
    return all.stream().sorted().toList();
  }
}
