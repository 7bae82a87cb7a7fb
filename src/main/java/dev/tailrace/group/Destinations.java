package dev.tailrace.group;

import dev.tailrace.destination.Destination;
import dev.tailrace.destination.StandardOutput;
import dev.tailrace.destination.amqp.AmqpDestination;
import dev.tailrace.destination.amqp.EventHubsOverAmqp;
import dev.tailrace.destination.http.HttpDestination;
import dev.tailrace.destination.kafka.EventHubsOverKafka;
import dev.tailrace.destination.kafka.KafkaDestination;
import dev.tailrace.event.Mode;
import dev.tailrace.settings.Settings;
import java.util.List;
import java.util.Locale;

/// Chooses a group's destination by the scheme of its URL.
final class Destinations {

  /// The group's keys that belong to one kind of destination or another.
  static final List<String> KEYS = List.of("kafka", "topic", "amqp", "eventhubs", "http");

  private Destinations() {}

  static Destination read(String group, Settings settings) {
    Settings url = settings.get("destination");
    String scheme = url.text().strip().toLowerCase(Locale.ROOT).replaceFirst("(?s):(//.*)?$", "");
    if (settings.get("exactly-once").flag(false)) {
      checkExactlyOnce(settings, scheme);
    }
    return switch (scheme) {
      case "kafka" -> new KafkaDestination(group, only(settings, scheme, "kafka", "topic"));
      case "amqp", "amqps" -> new AmqpDestination(group, only(settings, scheme, "amqp"));
      case "eventhubs" ->
          settings.get("eventhubs").get("protocol").text("kafka").equalsIgnoreCase("amqp")
              ? new EventHubsOverAmqp(group, only(settings, scheme, "eventhubs"))
              : new EventHubsOverKafka(group, only(settings, scheme, "eventhubs", "kafka"));
      case "http", "https", "knative" ->
          new HttpDestination(only(settings, scheme, "http"), System.getenv());
      case "stdout" -> {
        if (only(settings, scheme).get("mode").choice(Mode.STRUCTURED) == Mode.BINARY) {
          throw settings.get("mode").invalid("stdout: has no headers, so it has no binary mode.");
        }
        if (settings.get("format").text("json").toLowerCase(Locale.ROOT).endsWith("avro")) {
          throw settings
              .get("format")
              .invalid("stdout: writes lines of text, so it takes only JSON.");
        }
        yield new StandardOutput();
      }
      default ->
          throw url.invalid(
              "A destination is kafka://host:9092/topic, amqp[s]://host:5672/address,"
                  + " eventhubs://namespace-host/hub, http[s]://…, knative: or stdout:.");
    };
  }

  private static Settings only(Settings settings, String scheme, String... own) {
    for (String key : KEYS) {
      if (!List.of(own).contains(key) && !settings.get(key).isAbsent()) {
        throw settings
            .get(key)
            .invalid("This key does not apply to a " + scheme + ": destination.");
      }
    }
    return settings;
  }

  private static void checkExactlyOnce(Settings settings, String scheme) {
    Settings once = settings.get("exactly-once");
    Settings kafka = settings.get("kafka");
    if (!scheme.equals("kafka")) {
      throw once.invalid("This needs Kafka's transactions, and so a kafka: destination.");
    }
    if (settings.get("on-refusal").choice(GroupDefinition.OnRefusal.STOP)
        != GroupDefinition.OnRefusal.STOP) {
      throw once.invalid(
          "A refused event aborts its Kafka transaction, so none can be set aside. Remove on-refusal.");
    }
    if (!kafka.get("acks").text("all").matches("all|-1")
        || !kafka.get("enable.idempotence").flag(true)) {
      throw once.invalid("Kafka's transactions need acks: all and enable.idempotence: true.");
    }
  }
}
