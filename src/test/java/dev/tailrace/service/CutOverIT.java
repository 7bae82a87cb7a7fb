package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.testing.Debezium;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import dev.tailrace.testing.Writers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The manual's switch from Debezium, under load, as a role that can only replicate and select.
class CutOverIT extends ServiceScenario {
  /// Counts the events that each key has to get, with each balance.
  private static final String HISTORY =
      """
      CREATE TABLE history (line text);
      CREATE FUNCTION remember() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        INSERT INTO history SELECT 'gone ' || OLD.id WHERE OLD.id IS NOT NULL AND OLD.id IS DISTINCT FROM NEW.id;
        INSERT INTO history SELECT NEW.id || ' has ' || NEW.balance WHERE NEW.id IS NOT NULL;
        RETURN NULL;
      END $$;
      CREATE TRIGGER remember AFTER INSERT OR UPDATE OR DELETE ON accounts FOR EACH ROW EXECUTE FUNCTION remember();
      """;

  @Test
  void aConsumerThatDoesNotChangeMissesNothing(@TempDir Path folder) {
    String name = "cut_" + db.name();
    db.execute(
        Writers.TABLE,
        HISTORY,
        "CREATE ROLE %s LOGIN REPLICATION PASSWORD 'secret'; GRANT SELECT ON accounts TO %1$s"
            .formatted(name),
        "CREATE PUBLICATION " + name + " FOR TABLE accounts");
    Topic topic = Servers.kafka().newTopic(name + ".public.accounts", Map.of());
    Debezium debezium = own(new Debezium(name, db, "public.accounts", Servers.kafka()));
    debezium.connector.putAll(Map.of("database.user", name, "database.password", "secret"));
    debezium.startReading(db);
    var settings = new HashMap<>(debezium.connector);
    debezium.worker.forEach(
        (key, value) -> settings.compute(key, (_, _) -> key.contains("converter") ? value : null));
    Path connector =
        Machine.write(
            folder.resolve("connector.json"), new ObjectMapper().valueToTree(settings).toString());
    Path yaml = folder.resolve("tailrace.yaml");
    assertThat(
            Machine.start(
                    TailraceProcess.launcher(
                            TailraceProcess.DISTRIBUTION,
                            TailraceProcess.QUICK,
                            "import",
                            connector.toString(),
                            "--kafka",
                            Servers.kafka().address())
                        .redirectOutput(yaml.toFile()))
                .onExit()
                .join()
                .exitValue())
        .as(() -> Machine.read(yaml))
        .isZero();

    TailraceProcess service;
    try (var writers = new Writers(db)) {
      Awaitility.await().atMost(Duration.ofMinutes(1)).until(() -> topic.size() > 1000);
      service =
          launch(
              Servers.postgres().newDatabase().url(),
              Machine.read(yaml).replaceAll("\\$\\{\\w+PASSWORD}", "secret"));
      service.awaitLog("another reader has the slot");
      debezium.stop();
      awaitFlow(service.awaitReady(), topic, writers);
    }

    Set<JsonNode> table =
        db.texts("SELECT to_json(t) FROM accounts t").stream()
            .map(Json::parse)
            .collect(Collectors.toSet());
    List<String> history = db.texts("SELECT line FROM history");
    service.awaitUntil(
        "every change",
        () -> {
          var consumer = new Copy(topic);
          return history.stream()
                  .allMatch(line -> consumer.lines.merge(line, -1, Integer::sum) >= 0)
              && Set.copyOf(consumer.rows.values()).equals(table);
        });
    assertThat(identity("accounts")).isEqualTo("d");
  }

  /// A consumer of Debezium's events, which expects the same of every event.
  private static final class Copy {
    final Map<String, JsonNode> rows = new HashMap<>();
    final Map<String, Integer> lines = new HashMap<>();
    private final Map<String, Integer> partitions = new HashMap<>();

    Copy(Topic topic) {
      topic.forEach(record -> {
        assertThat(partitions.computeIfAbsent(record.key(), _ -> record.partition()))
            .isEqualTo(record.partition());
        if (record.value() == null) {
          rows.remove(record.key());
          return;
        }
        JsonNode event = Json.parse(record.value());
        JsonNode id = Json.parse(record.key()).get("id");
        boolean gone = event.get("op").asText().equals("d");
        assertThat(event.get("before"))
            .hasToString(gone ? "{\"id\":" + id + ",\"balance\":null,\"note\":null}" : "null");
        lines.merge(
            gone ? "gone " + id : id + " has " + event.at("/after/balance"), 1, Integer::sum);
        rows.put(record.key(), event.get("after"));
      });
    }
  }
}
