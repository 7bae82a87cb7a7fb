package dev.tailrace.importer;

import dev.tailrace.change.Failure;
import dev.tailrace.importer.Remark.Kind;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The brokers, the topics, and the producer's login and properties.
record KafkaSettings(Ledger ledger, Draft draft) {
  private static final String PRODUCER = "producer.override.";
  private static final String HISTORY_BROKERS = "schema.history.internal.kafka.bootstrap.servers";
  private static final Pattern BROKER =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(:\\d{1,5})?|\\$\\{\\w+}");
  private static final Pattern USER = Pattern.compile("(?:Plain|Scram)LoginModule\\s");

  /// Only what is known to hold no secret is printed.
  private static final String PLAIN =
      "security\\.protocol|sasl\\.mechanism|compression\\.type|client\\.id|ssl\\.((key|trust)store\\.(location|type)|protocol|enabled\\.protocols)";

  private static final String SECRET =
      "ssl\\.((key|keystore|truststore)\\.password|keystore\\.(key|certificate\\.chain)|truststore\\.certificates)";

  /// @param start what a topic's name has before the schema
  void carry(@Nullable String brokers, List<String> start) {
    String delimiter = ledger.choice("topic.delimiter", ".", "_", "-");
    draft
        .group()
        .put(
            "destination",
            "kafka://%s/%s"
                .formatted(
                    brokers(brokers),
                    String.join(delimiter, String.join(delimiter, start), "{schema}", "{table}")));
    count("topic.creation.default.partitions", "partitions");
    count("topic.creation.default.replication.factor", "replication");
    ledger
        .open(Pattern.quote(PRODUCER) + "(" + PLAIN + ")")
        .forEach(key -> property(key, ledger.text(key, "")));
    ledger
        .open(Pattern.quote(PRODUCER) + "(" + SECRET + ")")
        .forEach(key -> property(key, ledger.secret(key)));
    login();
  }

  private String brokers(@Nullable String given) {
    String own = PRODUCER + "bootstrap.servers";
    if (given != null) {
      if (ledger.has(own)) {
        ledger.remark(Kind.CHANGED, own, "--kafka takes its place.");
      }
      return checked("--kafka", given);
    }
    if (ledger.has(own)) {
      return checked(own, ledger.text(own, ""));
    }
    if (ledger.has(HISTORY_BROKERS)) {
      ledger.remark(
          Kind.ASSUMED, HISTORY_BROKERS, "Events go to these brokers too. If not, give --kafka.");
      return checked(HISTORY_BROKERS, ledger.text(HISTORY_BROKERS, ""));
    }
    return ledger.variable("KAFKA_BROKERS", "the worker's bootstrap.servers, or give --kafka");
  }

  private static String checked(String setting, String brokers) {
    List<String> each =
        Stream.of(brokers.split(",", -1))
            .map(broker -> broker.strip().replaceFirst("^\\w+://", ""))
            .toList();
    if (!each.stream().allMatch(BROKER.asMatchPredicate())) {
      throw Failure.invalid(
          setting + " is not a list of brokers. Write host:port, with commas between several.");
    }
    return String.join(",", each);
  }

  private void login() {
    String key = PRODUCER + "sasl.jaas.config";
    if (!ledger.has(key)) {
      ledger.remark(
          Kind.ASSUMED,
          "worker",
          "It adds no login or TLS for Kafka. If it does, give the group a credential and kafka properties.");
    } else if (USER.matcher(ledger.take(key, "")).find()) {
      draft.group().put("credential", "kafka");
      draft
          .credential("kafka")
          .put("identity", ledger.variable("KAFKA_USER", "the username in " + key))
          .put("secret", ledger.variable("KAFKA_PASSWORD", "the password in " + key));
    } else {
      ledger.remark(
          Kind.UNRESOLVED,
          key,
          "Only a PLAIN or SCRAM login is carried over. Give the group a credential.");
    }
  }

  private void property(String key, String value) {
    draft.group().withObjectProperty("kafka").put(key.substring(PRODUCER.length()), value);
  }

  /// In both programs, the broker decides unless a number is given.
  private void count(String key, String name) {
    String value = ledger.take(key, "-1");
    if (value.matches("[1-9]\\d{0,5}")) {
      draft.topic().put(name, Integer.parseInt(value));
    } else if (!value.equals("-1")) {
      ledger.remark(Kind.LEFT_OUT, key, "This is not a number, so the broker decides.");
    }
  }
}
