package dev.tailrace.destination.kafka;

import dev.tailrace.change.Credential;
import dev.tailrace.destination.Channel;
import dev.tailrace.destination.Destination;
import dev.tailrace.destination.eventhubs.EventHub;
import dev.tailrace.destination.eventhubs.Login;
import dev.tailrace.settings.Settings;
import io.smallrye.mutiny.Uni;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.jspecify.annotations.Nullable;

/// `eventhubs://namespace-host/hub`, through the namespace's Kafka endpoint and within [its
/// limits](https://learn.microsoft.com/azure/event-hubs/apache-kafka-configurations).
public final class EventHubsOverKafka implements Destination {

  private static final int PORT = 9093;

  /// Azure drops a connection that has been idle for this long, without telling the client.
  private static final int IDLE_LIMIT_MILLIS = 240_000;

  private static final Map<String, String> ADVISED =
      Map.of(
          "security.protocol", "SASL_SSL",
          "compression.type", "none",
          "connections.max.idle.ms", "180000",
          "metadata.max.age.ms", "180000",
          "metadata.max.idle.ms", "180000",
          // Throttling delays the reply.
          "request.timeout.ms", "60000");

  private static final String SIZE_MEND =
      "Raise eventhubs.max-event-kb if the namespace's tier allows it, or send the event in segments";

  private final EventHub hub;
  private final Route route;
  private final ProducerSettings producer;

  /// @param settings the group's
  public EventHubsOverKafka(String group, Settings settings) {
    this.hub = EventHub.read(settings);
    String address = hub.host() + ":" + hub.port(PORT);
    var presets = new HashMap<>(ADVISED);
    presets.put("max.request.size", Integer.toString(hub.maxPublicationBytes()));
    if (hub.caFile() instanceof Path file) {
      presets.put("ssl.truststore.type", "PEM");
      presets.put("ssl.truststore.location", file.toString());
    }
    checkLimits(settings.get("kafka"), hub.maxPublicationBytes());
    this.producer = ProducerSettings.read(group, address, presets, settings.get("kafka"));
    TopicTemplate topic = settings.get("destination").parse(_ -> new TopicTemplate(hub.hub()));
    this.route =
        new Route(
            group,
            "Event Hubs at " + address,
            topic,
            TopicOptions.EXISTING,
            SIZE_MEND,
            new Standing());
  }

  @Override
  public Channel open(Channel.Terms terms) {
    return KafkaChannel.open(route, settings(terms.credential()), terms);
  }

  @Override
  public Optional<String> topic() {
    return Optional.of(route.topic().text());
  }

  @Override
  public Uni<Void> check(Channel.Terms terms) {
    return KafkaChannel.check(route, settings(terms.credential()));
  }

  @Override
  public int maxEventBytes() {
    return hub.maxEventBytes();
  }

  ProducerSettings settings(@Nullable Credential credential) {
    return producer.with(
        switch (hub.login(credential)) {
          case Login.SharedKey key ->
              Map.of(
                  "sasl.mechanism",
                  "PLAIN",
                  "sasl.jaas.config",
                  KafkaLogin.jaas(
                      PlainLoginModule.class, "$ConnectionString", key.connectionString()));
          case Login.Entra entra ->
              Map.of(
                  "sasl.mechanism",
                  KafkaLogin.OAUTHBEARER,
                  "sasl.jaas.config",
                  KafkaLogin.OAUTH_MODULE,
                  "sasl.login.callback.handler.class",
                  EntraCallbacks.class,
                  EntraCallbacks.LOGIN,
                  entra);
        });
  }

  private static void checkLimits(Settings own, int maxPublicationBytes) {
    own.entries()
        .forEach((spelling, value) -> {
          String key = spelling.toLowerCase(Locale.ROOT);
          if (key.startsWith("sasl.")
              || key.equals("security.protocol")
              || key.equals("max.request.size")) {
            throw value.invalid("Tailrace sets this property itself, from the eventhubs block.");
          }
        });
    if (!List.of("none", "gzip").contains(own.get("compression.type").text("none"))) {
      throw own.get("compression.type")
          .invalid("Event Hubs takes none, or gzip on the Premium and Dedicated tiers.");
    }
    own.get("batch.size").number(0, 0, maxPublicationBytes);
    own.get("connections.max.idle.ms").number(1, 1, IDLE_LIMIT_MILLIS - 1);
    own.get("metadata.max.age.ms").number(1, 1, IDLE_LIMIT_MILLIS - 1);
  }
}
