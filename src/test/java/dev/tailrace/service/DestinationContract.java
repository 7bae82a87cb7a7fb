package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.Replay;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Writers;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/// What every destination has to do: keep each key's order through retries, an outage and SIGKILL,
/// carry a large event whole, and stop at a refused event or set it aside.
abstract class DestinationContract extends ServiceScenario {

  /// What a small place takes.
  static final int SMALL_BYTES = 20_000;

  /// Row 1 is inserted with 160 KB that do not compress to [#SMALL_BYTES], and then shortened: both
  /// events hold the long value. Its third event is small, and so is row 2's.
  private static final String OVERSIZED_THEN_SMALL =
      """
      INSERT INTO orders SELECT 1, string_agg(md5(i::text), '') FROM generate_series(1, 5000) i;
      UPDATE orders SET note = 'short';
      UPDATE orders SET note = 'last';
      INSERT INTO orders VALUES (2, 'other')
      """;

  private static final String ROW_1 = "public.orders[1]";

  /// A topic, a queue or a path on the server under test.
  interface Place {

    /// The group's `destination`.
    String url();

    /// The group's other keys, such as `amqp: {…}`, each as one line of YAML.
    default List<String> settings() {
      return List.of();
    }

    /// Every structured JSON event that has arrived so far, duplicates included, and those of one
    /// key in the order of their arrival. It is called only while the server is up.
    List<JsonNode> received();
  }

  /// An empty place that takes events of 500 KB.
  abstract Place newPlace();

  /// An empty place whose server refuses, for good, any event above [#SMALL_BYTES].
  abstract Place newSmallPlace();

  /// Makes some sends fail in a way that a retry mends, without a restart, and returns once the
  /// server works again. Events are flowing meanwhile.
  abstract void falter(Place place);

  /// Ends the server abruptly. What it has acknowledged has to survive.
  abstract void stopServer();

  /// Starts it again at the same address.
  abstract void startServer();

  @Test
  void keepsOrderThroughRetriesAnOutageAndSigkill() {
    db.execute(Writers.TABLE);
    Place place = newPlace();
    String config = "groups:\n" + group("accounts", "public.accounts", place);
    var service = serve(config);
    // Each look reads all that has arrived, which faster writers would outrun on a busy machine.
    try (var writers = new Writers(db, Duration.ofMillis(20))) {
      awaitFlow(service, place, writers);
      falter(place);
      awaitFlow(service, place, writers);

      stopServer();
      try {
        awaitCommits(service, writers);
        assertThat(service.isReady()).as("ready during the outage").isTrue();
      } finally {
        startServer();
      }
      awaitFlow(service, place, writers);

      service.close();
      service = serve(config);
      awaitFlow(service, place, writers);
    }

    service.awaitUntil("the events to give the table", () -> replay(place).gives(db, "accounts"));
    assertThat(service.log()).doesNotContain("\tat ");
  }

  @Test
  void anOversizedEventStopsItsGroupAndArrivesWholeElsewhere() {
    db.execute(ORDERS);
    Place small = newSmallPlace();
    Place roomy = newPlace();
    var service =
        serve(
            "groups:\n"
                + group("picky", "public.orders", small)
                + group("roomy", "public.orders", roomy));

    db.execute(OVERSIZED_THEN_SMALL);
    service.awaitLog(ROW_1);
    db.execute("INSERT INTO orders VALUES (3, 'after the stop')");
    service.awaitUntil("the other group", () -> replay(roomy).gives(db, "orders"));

    assertThat(notes(roomy, ROW_1).getFirst()).hasSize(160_000);
    assertThat(notes(small, ROW_1)).isEmpty();
    assertThat(notes(small, "public.orders[3]")).isEmpty();
    assertThat(service.log()).contains("picky").doesNotContain("\tat ");
    assertThat(service.isReady()).isTrue();
  }

  @Test
  void withDeadLettersTheEventsAfterARefusedOneGoOn() {
    db.execute(ORDERS);
    Place small = newSmallPlace();
    var service =
        serve(
            "groups:\n"
                + group("lenient", "public.orders", small)
                + "    on-refusal: dead-letter\n");

    db.execute(OVERSIZED_THEN_SMALL, "INSERT INTO orders VALUES (3, 'later')");
    service.awaitUntil("the small events", () -> firstDeliveries(small).size() >= 3);

    assertThat(notes(small, ROW_1)).containsExactly("last");
    assertThat(notes(small, "public.orders[2]")).containsExactly("other");
    assertThat(notes(small, "public.orders[3]")).containsExactly("later");
  }

  private static String group(String name, String table, Place place) {
    return "  %s:\n    tables: [%s]\n    destination: \"%s\"\n%s"
        .formatted(name, table, place.url(), String.join("\n", place.settings()).indent(4));
  }

  private static void awaitFlow(TailraceProcess service, Place place, Writers writers) {
    int before = place.received().size();
    awaitCommits(service, writers);
    service.awaitUntil("more events", () -> place.received().size() > before + 100);
  }

  private static void awaitCommits(TailraceProcess service, Writers writers) {
    long before = writers.commits();
    service.awaitUntil("more commits", () -> writers.commits() > before + 50);
  }

  private static Replay replay(Place place) {
    var replay = new Replay();
    place.received().forEach(replay::apply);
    return replay;
  }

  private static List<JsonNode> firstDeliveries(Place place) {
    return place.received().stream().distinct().toList();
  }

  private static List<String> notes(Place place, String key) {
    return firstDeliveries(place).stream()
        .filter(event -> event.get("partitionkey").asText().equals(key))
        .map(event -> event.at("/data/after/note").asText())
        .toList();
  }
}
