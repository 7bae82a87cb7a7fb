package dev.tailrace.destination.kafka;

import dev.tailrace.change.Failure;
import dev.tailrace.settings.Settings;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jboss.logging.Logger;

/// The [producer's settings](https://kafka.apache.org/documentation/#producerconfigs): Tailrace's
/// defaults, under a group's own. Groups whose settings are equal share their clients.
///
/// @param given the brokers, the login and the group's properties
record ProducerSettings(Map<String, Object> given) {

  private static final Logger LOG = Logger.getLogger(ProducerSettings.class);

  private static final String HIDDEN = "***";

  /// Kafka has no "for ever". This is 24 days.
  private static final String FOR_EVER = Integer.toString(Integer.MAX_VALUE);

  private static final Map<String, String> DEFAULTS =
      Map.of(
          "key.serializer",
          ByteArraySerializer.class.getName(),
          "value.serializer",
          ByteArraySerializer.class.getName(),
          "acks",
          "all",
          // With more, a batch could be written after the one before it was refused.
          "max.in.flight.requests.per.connection",
          "1",
          "buffer.memory",
          Integer.toString(Sizing.BUFFER_BYTES),
          // As large as the buffer, which leaves the size limit to the topic.
          "max.request.size",
          Integer.toString(Sizing.BUFFER_BYTES),
          // The kernel's own sizing takes a request in one write. Each partial write copies it
          // again.
          "send.buffer.bytes",
          "-1",
          "enable.metrics.push",
          "false",
          "metric.reporters",
          "");

  private static final Map<String, String> FOR_ONE_GROUP =
      Map.of(
          // Giving up on a batch would only mean sending it again.
          "delivery.timeout.ms", FOR_EVER,
          "max.block.ms", FOR_EVER,
          // Only a backlog waits for this: live events are flushed.
          "linger.ms", "10");

  /// A flush would wait for every group's records, and so would a long wait for room.
  private static final Map<String, String> FOR_MANY_GROUPS =
      Map.of("max.block.ms", "1000", "linger.ms", "2");

  private static final Set<String> RESERVED =
      Set.of("key.serializer", "value.serializer", "transactional.id", "bootstrap.servers");

  /// Kafka hides these like passwords, but they are public.
  private static final Set<String> CERTIFICATES =
      Set.of("ssl.truststore.certificates", "ssl.keystore.certificate.chain");

  private static final Pattern URL_WITH_LOGIN = Pattern.compile("://[^/]*@");

  /// @param presets what the service behind the brokers needs, unless the group says otherwise
  static ProducerSettings read(
      String group, String brokers, Map<String, String> presets, Settings own) {
    var given = new HashMap<String, Object>(presets);
    given.put("bootstrap.servers", brokers);
    own.entries()
        .forEach((spelling, value) -> {
          String key = spelling.toLowerCase(Locale.ROOT);
          given.put(key, property(key, value));
        });
    var settings = new ProducerSettings(Map.copyOf(given));
    if (!own.entries().isEmpty()) {
      settings.check(group, own);
    }
    return settings;
  }

  ProducerSettings with(Map<String, Object> login) {
    var all = new HashMap<>(given);
    all.putAll(login);
    return new ProducerSettings(Map.copyOf(all));
  }

  /// The broker aborts a transaction after a minute, so no wait is worth longer. The next producer
  /// looks its topics up again.
  Map<String, Object> forTransactions(String clientId, Sizing sizing, String id) {
    Map<String, Object> settings = forProducer(clientId, sizing);
    settings.put("transactional.id", id);
    settings.put("max.block.ms", given.getOrDefault("max.block.ms", "60000"));
    return settings;
  }

  Map<String, Object> forAdmin() {
    var settings =
        new HashMap<String, Object>(
            Map.of(
                "client.id", "tailrace", "enable.metrics.push", "false", "metric.reporters", ""));
    settings.putAll(given);
    return settings;
  }

  Map<String, Object> forProducer(String clientId, Sizing sizing) {
    var settings = new HashMap<String, Object>(DEFAULTS);
    settings.putAll(sizing.shared() ? FOR_MANY_GROUPS : FOR_ONE_GROUP);
    settings.put("client.id", clientId);
    settings.put("compression.type", sizing.wide() ? "none" : "lz4");
    if (!given.containsKey("acks")) {
      settings.put("enable.idempotence", "true"); // Else the client turns it off where it must.
    }
    settings.putAll(given);
    boolean compressedAnyway = sizing.wide() && !"none".equals(settings.get("compression.type"));
    int batchBytes = compressedAnyway ? Sizing.BOUNDING_BATCH_BYTES : sizing.batchBytes();
    settings.putIfAbsent(
        "batch.size",
        Math.toIntExact(
            Math.min(
                batchBytes,
                Math.min(
                    number(settings, "max.request.size"), number(settings, "buffer.memory")))));
    return settings;
  }

  /// A library's message, without any secret of these settings.
  String hideSecrets(String message) {
    String hidden = message;
    for (Object value : given.values()) {
      if (value instanceof Password secret && !secret.value().isEmpty()) {
        hidden = hidden.replace(secret.value(), HIDDEN);
      }
    }
    return hidden;
  }

  @Override
  public String toString() {
    return "the settings for " + given.get("bootstrap.servers");
  }

  private void check(String group, Settings own) {
    try {
      if (!new ProducerConfig(forProducer(group, Sizing.of(1, false)))
          .getString("acks")
          .equals("-1")) {
        LOG.warnf(
            "Group %s does not wait for acks=all, so a broker's crash can lose its events.", group);
      }
    } catch (ConfigException e) {
      throw own.invalid(Failure.causeOf(e) + ".");
    }
  }

  private static long number(Map<String, Object> settings, String key) {
    return (Long) ConfigDef.parseType(key, settings.get(key), ConfigDef.Type.LONG);
  }

  private static String property(String key, Settings value) {
    if (RESERVED.contains(key)) {
      throw value.invalid("Tailrace sets this property itself.");
    }
    if (key.startsWith("config.providers.")) {
      return key.contains(".param.") ? value.secret(HIDDEN) : value.text();
    }
    if (!(ProducerConfig.configDef().configKeys().get(key) instanceof ConfigDef.ConfigKey known)) {
      throw value.invalid("Kafka's producer has no such property.");
    }
    if (key.endsWith(".url") && URL_WITH_LOGIN.matcher(value.text()).find()) {
      throw value.invalid("This URL holds a login. Put it in a credential.");
    }
    if (key.equals(KafkaLogin.TOKEN_URL)) {
      KafkaLogin.allowTokenUrl(value);
    }
    return known.type() == ConfigDef.Type.PASSWORD && !CERTIFICATES.contains(key)
        ? value.secret(HIDDEN)
        : value.text();
  }
}
