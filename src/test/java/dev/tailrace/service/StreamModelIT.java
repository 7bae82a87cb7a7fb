package dev.tailrace.service;

import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.service.StreamModel.Change;
import dev.tailrace.service.StreamModel.Row;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/// Streams against a model, under random writes, rollbacks, truncates, rival consumers and SIGKILL.
/// The seed fixes the writes; where the windows end is up to the race, and any end has to be right.
class StreamModelIT extends StreamScenario {
  private static final long SEED = Long.getLong("seed", 20_270_105);
  private static final int KILLS = 3;
  private static final List<String> STREAMS =
      List.of("keyed_net", "keyed_added", "keyless_net", "keyless_added");

  private final List<StreamModel> models =
      List.of(new StreamModel("keyed", true, SEED), new StreamModel("keyless", false, SEED + 1));
  private final AtomicInteger rounds = new AtomicInteger();
  private final AtomicInteger consumedThroughService = new AtomicInteger();
  private volatile boolean running = true;

  private interface Step {
    void take(StreamClient client, Random random) throws SQLException;
  }

  private record Consumed(long window, String rowId, Change change) {
    static Consumed parse(String line) {
      String[] parts = line.split("\\|", -1);
      return new Consumed(
          Long.parseLong(parts[0]),
          parts[1],
          new Change(
              parts[2].equals("INSERT"),
              parts[3].equals("t"),
              new Row(Integer.parseInt(parts[4]), parts[5])));
    }
  }

  @Test
  void everyChangeIsConsumedOnceInWindowsThatTheModelExplains() throws Exception {
    sql(
        """
        CREATE TABLE keyed (id int PRIMARY KEY, amount int);
        CREATE TABLE keyless (id int, amount int);
        CREATE TABLE consumed (stream text, transaction bigint, row_id text, action text, is_update boolean, id int, amount int);
        CREATE STREAM keyed_net ON TABLE keyed;
        CREATE STREAM keyed_added ON TABLE keyed APPEND_ONLY = TRUE;
        CREATE STREAM keyless_net ON TABLE keyless;
        CREATE STREAM keyless_added ON TABLE keyless APPEND_ONLY = TRUE
        """);
    runAndKill();
    STREAMS.forEach(stream -> sql(copy(stream)));

    assertThat(consumedThroughService).hasPositiveValue();
    for (StreamModel model : models) {
      assertWindows(model, consumed(model.table() + "_net"));
      assertThat(tally(consumed(model.table() + "_added").stream().map(Consumed::change)))
          .as("%s, append-only, seed %d", model.table(), SEED)
          .isEqualTo(tally(model.inserted().stream().map(row -> new Change(true, false, row))));
    }
  }

  private void runAndKill() throws Exception {
    var random = new Random(SEED);
    var workers = new ArrayList<Future<?>>();
    try (var threads = Executors.newCachedThreadPool()) {
      try {
        for (Step step :
            List.<Step>of(
                (client, _) -> writeRound(client),
                this::consume,
                this::consume,
                (_, own) -> consumeThroughService(own))) {
          var own = new Random(random.nextLong());
          workers.add(threads.submit(() -> repeat(step, own)));
        }
        for (int life = 0; life <= KILLS; life++) {
          if (life > 0) {
            killAndRestart();
          }
          int goal = rounds.get() + 40 + random.nextInt(40);
          service.awaitUntil(
              "more writes",
              () -> rounds.get() >= goal || workers.stream().anyMatch(Future::isDone));
        }
      } finally {
        running = false;
      }
    }
    for (Future<?> worker : workers) {
      worker.get();
    }
  }

  private Void repeat(Step step, Random random) throws SQLException {
    try (var client = client()) {
      while (running) {
        step.take(client, random);
        // Varies the windows' lengths, and leaves the cores free for the servers.
        LockSupport.parkNanos(Duration.ofMillis(random.nextInt(40)).toNanos());
      }
    }
    return null;
  }

  private void writeRound(StreamClient client) throws SQLException {
    for (StreamModel model : models) {
      model.transact(client);
    }
    rounds.incrementAndGet();
  }

  private void consume(StreamClient client, Random random) throws SQLException {
    String stream = STREAMS.get(random.nextInt(STREAMS.size()));
    try {
      if (random.nextBoolean()) {
        client.consume(stream);
        client.run(copy(stream));
      } else {
        client.run(copy(stream));
        client.consume(stream);
      }
      if (random.nextInt(4) > 0) {
        client.commit();
      }
    } catch (SQLException e) {
      if (!"40001".equals(e.getSQLState())) {
        throw e;
      }
    }
    client.rollback();
  }

  private void consumeThroughService(Random random) {
    try {
      sql(copy(STREAMS.get(random.nextInt(STREAMS.size()))));
      consumedThroughService.incrementAndGet();
    } catch (AssertionError | RuntimeException _) {
      // The service was killed, or a rival won. Either way the windows show what was committed.
    }
  }

  private static String copy(String stream) {
    return "INSERT INTO consumed SELECT '%s', txid_current(), METADATA$ROW_ID, METADATA$ACTION, METADATA$ISUPDATE, id, amount FROM %1$s"
        .formatted(stream);
  }

  private List<Consumed> consumed(String stream) {
    return sql(
            "SELECT transaction, row_id, action, is_update, id, amount FROM consumed WHERE stream = '"
                + stream
                + "'")
        .stream()
        .map(Consumed::parse)
        .toList();
  }

  private static void assertWindows(StreamModel model, List<Consumed> consumed) {
    List<List<Consumed>> windows =
        consumed.stream().collect(groupingBy(Consumed::window)).values().stream()
            .sorted(Comparator.comparingInt(StreamModelIT::end))
            .toList();
    assertThat(windows).hasSizeGreaterThan(KILLS);
    var copy = new HashMap<String, Row>();
    int version = 0;
    for (List<Consumed> window : windows) {
      int end = end(window);
      String about = "%s, versions %d to %d, seed %d".formatted(model.table(), version, end, SEED);
      assertThat(end).as(about).isGreaterThan(version);
      apply(window, copy, about);
      assertThat(copy.values()).as(about).containsExactlyInAnyOrderElementsOf(model.rowsAt(end));
      // The log does not say which of several equal rows changed, so without a key there is more
      // than one right answer.
      if (model.keyed()) {
        assertThat(window.stream().map(Consumed::change))
            .as(about)
            .containsExactlyInAnyOrderElementsOf(model.netChanges(version, end));
      }
      version = end;
    }
    assertThat(version).isEqualTo(model.lastVersion());
  }

  /// Keeps a copy of the table by row id alone.
  private static void apply(List<Consumed> window, Map<String, Row> copy, String about) {
    window.stream()
        .collect(groupingBy(Consumed::rowId))
        .forEach((rowId, ofRow) -> {
          List<Change> changes = ofRow.stream().map(Consumed::change).toList();
          Row before = copy.remove(rowId);
          Row after =
              changes.stream().filter(Change::insert).map(Change::row).findAny().orElse(null);
          var expected = new ArrayList<Change>();
          if (before != null) {
            expected.add(new Change(false, after != null, before));
          }
          if (after != null) {
            expected.add(new Change(true, before != null, after));
            copy.put(rowId, after);
          }
          assertThat(changes).as(about).containsExactlyInAnyOrderElementsOf(expected);
          assertThat(after).as(about).isNotEqualTo(before);
        });
  }

  private static int end(List<Consumed> window) {
    return window.stream().mapToInt(each -> -each.change().row().id()).max().orElseThrow();
  }

  private static Map<Change, Long> tally(Stream<Change> changes) {
    return changes.collect(groupingBy(change -> change, Collectors.counting()));
  }
}
