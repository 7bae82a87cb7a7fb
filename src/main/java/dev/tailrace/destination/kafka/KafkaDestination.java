package dev.tailrace.destination.kafka;

import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import dev.tailrace.destination.Channel;
import dev.tailrace.destination.Destination;
import dev.tailrace.settings.Settings;
import io.smallrye.mutiny.Uni;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// `kafka://host:port[,host:port]/topic`
public final class KafkaDestination implements Destination {

  private static final int DEFAULT_PORT = 9092;
  private static final Pattern URL = Pattern.compile("(?i:kafka)://([^/]+)/([^/]+)");
  private static final Pattern BROKER =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");

  private record Address(String brokers, TopicTemplate topic) {}

  private static final String SIZE_MEND =
      "Raise the topic's max.message.bytes (and, above 32 MB, the group's max.request.size and buffer.memory)";

  private final Route route;
  private final ProducerSettings producer;
  private final KafkaLogin login;

  /// @param settings the group's
  public KafkaDestination(String group, Settings settings) {
    Address address = settings.get("destination").parse(KafkaDestination::address);
    this.producer =
        ProducerSettings.read(
            group, address.brokers(), MskIam.presets(settings), settings.get("kafka"));
    this.login = KafkaLogin.read(settings);
    this.route =
        new Route(
            group,
            "Kafka at " + address.brokers(),
            address.topic(),
            TopicOptions.read(
                settings.get("topic"),
                settings.get("format").text("").equalsIgnoreCase("debezium")),
            SIZE_MEND,
            new Standing());
  }

  @Override
  public Channel open(Channel.Terms terms) {
    ProducerSettings settings = producer.with(login.properties(terms.credential()));
    return terms.writer() instanceof String id
        ? TransactionalChannel.open(route, settings, id)
        : KafkaChannel.open(route, settings, terms);
  }

  @Override
  public Optional<String> topic() {
    return Optional.of(route.topic().text());
  }

  @Override
  public Uni<Void> check(Channel.Terms terms) {
    return KafkaChannel.check(route, producer.with(login.properties(terms.credential())));
  }

  private static Address address(String text) {
    Matcher url = URL.matcher(text.strip());
    if (!url.matches()) {
      throw malformed();
    }
    var brokers = new StringJoiner(",");
    for (String part : url.group(1).split(",", -1)) {
      Matcher broker = BROKER.matcher(part.strip());
      if (!broker.matches()) {
        throw malformed();
      }
      int port = UrlText.port(broker.group(2), DEFAULT_PORT);
      brokers.add(broker.group(1) + ":" + port);
    }
    return new Address(brokers.toString(), new TopicTemplate(url.group(2)));
  }

  private static Failure malformed() {
    return Failure.invalid("This is not a Kafka URL. Write kafka://host:9092/topic.");
  }
}
