package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.change.Signal;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class TaskCrashIT extends ServiceScenario {

  private static final int KILLS = 4;

  /// Each run notes itself, and then takes long enough for most kills to fall inside one. The
  /// sequence is not transactional, so it counts the runs that were undone too.
  private static final String SET_UP =
      """
      CREATE TABLE events (id bigserial PRIMARY KEY);
      CREATE TABLE copies (id bigint);
      CREATE TABLE runs (n serial);
      CREATE STREAM event_stream ON TABLE events;
      CREATE TASK copy_events WHEN SYSTEM$STREAM_HAS_DATA('event_stream') AS
        BEGIN
          INSERT INTO runs DEFAULT VALUES;
          INSERT INTO copies SELECT id FROM event_stream;
          SELECT pg_sleep(0.05);
        END;
      ALTER TASK copy_events RESUME;
      """;

  @Test
  void aTaskKilledAtRandomMomentsInsertsEveryRowExactlyOnce() {
    var service = serve("");
    SqlCalls.run(service, SET_UP);
    var random = new Random(5);
    var stop = new Signal();
    var load = CompletableFuture.runAsync(() -> write(stop));
    try {
      for (int kill = 1; kill <= KILLS; kill++) {
        long runs = db.number("SELECT count(*) FROM runs");
        service.awaitUntil("more runs", () -> db.number("SELECT count(*) FROM runs") >= runs + 2);
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(400)).toNanos());
        if (kill == KILLS) {
          killInsideARun(service);
        }
        service.close();
        service = serve("");
      }
    } finally {
      stop.raise();
    }
    load.join();

    service.awaitUntil(
        "every row",
        () -> db.number("SELECT count(*) FROM (TABLE events EXCEPT TABLE copies) missing") == 0);
    assertThat(db.number("SELECT count(*) FROM copies"))
        .isEqualTo(db.number("SELECT count(*) FROM events"))
        .isGreaterThan(1000);
    assertThat(
            db.text(
                "SELECT count(*) = (SELECT count(*) FROM runs) FROM tailrace.task_runs WHERE state = 'SUCCEEDED'"))
        .isEqualTo("t");
    assertThat(db.number("SELECT count(*) FROM tailrace.task_runs WHERE state LIKE 'FAILED%'"))
        .isZero();
    assertThat(db.number("SELECT max(n) - count(*) FROM runs"))
        .as("runs that were undone")
        .isPositive();
  }

  @Test
  void twoReplicasNeverRunATaskAtOnceAndOneTakesOverFromTheOther() {
    var first = serve("");
    var second = serve("");
    SqlCalls.run(
        first,
        """
        CREATE TABLE turns (alone boolean);
        CREATE TASK takes_turns WHEN true AS SELECT 1;
        CREATE TASK child AFTER takes_turns AS
          BEGIN
            INSERT INTO turns SELECT pg_try_advisory_xact_lock(1);
            SELECT pg_sleep(0.01);
          END;
        ALTER TASK child RESUME;
        """);
    for (int turn = 0; turn < 15; turn++) {
      SqlCalls.run(turn % 2 == 0 ? first : second, "EXECUTE TASK takes_turns AWAIT");
    }
    assertThat(db.texts("TABLE turns")).hasSize(15).containsOnly("t");
    SqlCalls.run(first, "ALTER TASK takes_turns RESUME");
    first.close();
    second.awaitUntil("more turns", () -> db.number("SELECT count(*) FROM turns") >= 17);
    assertThat(db.texts("TABLE turns")).containsOnly("t");
  }

  /// Leaves nothing to chance: the run has written, and waits for a lock, when the service dies.
  private void killInsideARun(TailraceProcess service) {
    try (Connection holder = db.connect()) {
      holder.setAutoCommit(false);
      TestDatabase.execute(holder, "LOCK copies");
      service.awaitUntil(
          "a run to wait",
          () ->
              db.number(
                      "SELECT count(*) FROM pg_locks WHERE relation = 'copies'::regclass AND NOT granted")
                  > 0);
      service.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  private void write(Signal stop) {
    try (Connection connection = db.connect()) {
      while (!stop.await(Duration.ofMillis(10))) {
        TestDatabase.execute(connection, "INSERT INTO events SELECT FROM generate_series(1, 10)");
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
