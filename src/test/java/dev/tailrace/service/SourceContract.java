package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.Signal;
import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Mirror;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/// What every kind of source has to do. Its statements are in the SQL that all of them share.
abstract class SourceContract extends ServiceScenario {
  private static final String ACCOUNTS =
      "CREATE TABLE accounts (id int PRIMARY KEY, balance int, note varchar(500))";

  private final List<TailraceProcess> services = new ArrayList<>();
  private AnyDatabase source;

  /// A new, empty database.
  ///
  /// @param alone whether the test may stop its server, or lose its log
  abstract AnyDatabase newSource(boolean alone);

  /// A table of the whole numbers from 1, in a column `n`.
  abstract String numbers(int count);

  abstract void restartServer();

  /// Makes the changes so far unreadable.
  abstract void loseLog();

  /// After a table has been made, or its columns have changed.
  void capture(String table) {}

  @Test
  void keepsCommitOrderAndSendsNothingThatRolledBack() throws SQLException {
    TailraceProcess service = begin(false, "");
    try (Connection early = source.connect();
        Connection undone = source.connect()) {
      early.setAutoCommit(false);
      undone.setAutoCommit(false);
      TestDatabase.execute(early, "INSERT INTO accounts VALUES (1, 0, 'begun first')");
      TestDatabase.execute(undone, "INSERT INTO accounts VALUES (9, 0, 'undone')");
      source.execute("INSERT INTO accounts VALUES (2, 0, NULL)");
      undone.rollback();
      early.commit();
    }
    source.execute(
        "UPDATE accounts SET balance = 5 WHERE id = 2",
        "UPDATE accounts SET id = 3 WHERE id = 1",
        "DELETE FROM accounts WHERE id = 2");
    assertThat(changes(service, 6))
        .isEqualTo(
            json(
                """
                {"operation": "INSERT", "before": null, "after": {"id": 2, "balance": 0, "note": null}}
                {"operation": "INSERT", "before": null, "after": {"id": 1, "balance": 0, "note": "begun first"}}
                {"operation": "UPDATE", "before": {"id": 2, "balance": 0, "note": null}, "after": {"id": 2, "balance": 5, "note": null}}
                {"operation": "DELETE", "before": {"id": 1, "balance": 0, "note": "begun first"}, "after": null}
                {"operation": "INSERT", "before": null, "after": {"id": 3, "balance": 0, "note": "begun first"}}
                {"operation": "DELETE", "before": {"id": 2, "balance": 5, "note": null}, "after": null}
                """));
    assertThat(events(service, 6).stream().map(event -> event.get("sequence").asText()))
        .isSorted()
        .doesNotHaveDuplicates();
  }

  @Test
  void resumesInsideATransactionThatIsLargerThanTheHeap() {
    int rows = 300_000;
    Topic topic = Servers.kafka().newTopic();
    create(false);
    TailraceProcess first = start(topic.url(), "");
    source.execute(
        "INSERT INTO accounts SELECT n, 0, '" + "x".repeat(480) + "' FROM " + numbers(rows));
    first.awaitUntil(
        "a checkpoint inside it", () -> db.number("SELECT ordinal FROM tailrace.sources") > 0);
    first.close();
    long left = rows - db.number("SELECT ordinal FROM tailrace.sources");
    TailraceProcess second = start(topic.url(), "");
    second.awaitUntil(
        "the rest", () -> second.metric("tailrace_events_total{group=\"orders\"}") >= left);
    var keys = new HashSet<String>();
    topic.forEach(record -> keys.add(record.key()));
    assertThat(keys).hasSize(rows);
    assertThat(second.metric("tailrace_events_total{group=\"orders\"}")).isEqualTo((double) left);
  }

  @Test
  void givesEachRowTheColumnsThatItWasWrittenWith() {
    begin(false, "").stop();
    source.execute(
        "INSERT INTO accounts VALUES (1, 0, 'a')", "ALTER TABLE accounts ADD branch int");
    capture("accounts");
    source.execute("INSERT INTO accounts VALUES (2, 0, 'b', 7)");
    assertThat(
            events(start("stdout:", ""), 2).stream()
                .map(event -> event.at("/data/after").toString()))
        .containsExactly(
            "{\"id\":1,\"balance\":0,\"note\":\"a\"}",
            "{\"id\":2,\"balance\":0,\"note\":\"b\",\"branch\":7}");
  }

  /// Seeded writes and key changes, beside snapshots, a crash of the service and a restart of the
  /// server.
  @Test
  void replayingGivesTheTableThroughSnapshotsAndRestarts() {
    create(true);
    source.execute("INSERT INTO accounts SELECT n, 0, 'old' FROM " + numbers(6000));
    TailraceProcess service = start("stdout:", "snapshot: true");
    var stop = new Signal();
    var writes = new AtomicInteger();
    var writer = CompletableFuture.runAsync(() -> write(stop, writes), Thread::startVirtualThread);
    try {
      awaitSnapshots(service);
      service.api().ok("POST groups/orders/snapshots", "{'replace': true}");
      service.awaitUntil("writes", () -> writes.get() > 100);
      service.close();
      service = start("stdout:", "snapshot: true");
      awaitSnapshots(service);
      restartServer();
      int before = writes.get();
      service.awaitUntil("writes", () -> writes.get() > before + 100);
      service.awaitReady().api().ok("POST groups/orders/snapshots", "{'where': 'id < 5000'}");
      awaitSnapshots(service);
    } finally {
      stop.raise();
      writer.join();
    }
    service.awaitUntil("the events to give the table", this::mirrors);
    assertThat(mirror().contradictions()).isZero();
  }

  @Test
  void stopsAtALostLogUntilItIsRecovered() {
    TailraceProcess first = begin(true, "");
    source.execute("INSERT INTO accounts VALUES (1, 0, 'a')");
    events(first, 1);
    first.stop();
    source.execute("INSERT INTO accounts VALUES (2, 0, 'lost')");
    loseLog();
    var home = Map.of("TAILRACE_DATABASE", db.url());
    String yaml =
        Machine.write(Machine.folder("doctor").resolve("tailrace.yaml"), config("stdout:", ""))
            .toString();
    assertThat(TailraceProcess.run(home, "doctor", "--config", yaml))
        .startsWith("1\n")
        .contains("tailrace recover shop");

    TailraceProcess second = launch(db.url(), config("stdout:", ""));
    services.add(second);
    second.awaitLog("tailrace recover shop");
    assertThat(second.output()).isEmpty();
    assertThat(TailraceProcess.run(home, "recover", "shop", "--resnapshot")).startsWith("0\n");
    second.awaitUntil("the events to give the table", this::mirrors);
  }

  private TailraceProcess begin(boolean alone, String option) {
    create(alone);
    return start("stdout:", option);
  }

  private void create(boolean alone) {
    source = newSource(alone);
    source.execute(ACCOUNTS);
    capture("accounts");
  }

  private TailraceProcess start(String destination, String option) {
    services.add(serve(config(destination, option)));
    return services.getLast();
  }

  private String config(String destination, String option) {
    return "sources: {shop: {url: '"
        + source.url()
        + "'}}\n"
        + TailraceProcess.oneGroup(
            source.schema() + ".accounts", destination, "source: shop", option);
  }

  private Mirror mirror() {
    return Mirror.of(
        source.schema(), "accounts", services.stream().map(TailraceProcess::output).toList());
  }

  private boolean mirrors() {
    return mirror()
        .gives(
            source.texts(
                "SELECT concat('{\"id\":', id, ',\"balance\":', balance, ',\"note\":\"', note, '\"}') FROM accounts"));
  }

  private void write(Signal stop, AtomicInteger writes) {
    var random = new Random(8);
    while (!stop.await(Duration.ofMillis(20))) {
      try (Connection connection = source.connect()) {
        while (!stop.await(Duration.ofMillis(2))) {
          int id = random.nextInt(6500);
          TestDatabase.execute(
              connection,
              switch (random.nextInt(4)) {
                case 0 ->
                    "UPDATE accounts SET balance = balance + 1 WHERE id BETWEEN %d AND %1$d + 20"
                        .formatted(id);
                case 1 ->
                    "UPDATE accounts SET id = %d WHERE id = %d".formatted(-writes.get() - 1, id);
                case 2 -> "DELETE FROM accounts WHERE id = " + id;
                default ->
                    "INSERT INTO accounts VALUES (%d, 0, 'new')".formatted(7000 + writes.get());
              });
          writes.incrementAndGet();
        }
      } catch (SQLException _) {
        writes.incrementAndGet(); // The server is restarting, and the write may have committed.
      }
    }
  }
}
