package dev.tailrace.destination.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Failure;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.common.InvalidRecordException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RecordBatchTooLargeException;
import org.apache.kafka.common.errors.RecordTooLargeException;
import org.apache.kafka.common.errors.SaslAuthenticationException;
import org.apache.kafka.common.errors.SslAuthenticationException;
import org.apache.kafka.common.errors.TransactionalIdAuthorizationException;
import org.jspecify.annotations.Nullable;

/// Puts the client's errors into words, and says which are for good.
record KafkaFailures(Route route, ProducerSettings settings) {

  /// Whether the error is about one event, and no retry can help.
  static boolean isRefusal(Throwable error) {
    return error instanceof RecordTooLargeException
        || error instanceof RecordBatchTooLargeException
        || error instanceof InvalidRecordException;
  }

  Failure explain(Throwable error, byte @Nullable [] key) {
    String place = route.place();
    String cause = causeOf(error);
    String refused =
        "%s refuses %s: %s."
            .formatted(
                place, key == null ? "an event" : "the event for " + new String(key, UTF_8), cause);
    return switch (error) {
      case Failure known -> known;
      case ExecutionException wrapper when wrapper.getCause() instanceof Throwable inner ->
          explain(inner, key);
      case RecordTooLargeException _, RecordBatchTooLargeException _ ->
          Failure.refused(refused + "\n" + route.sizeMend() + ".");
      case InvalidRecordException _, InvalidTopicException _ ->
          Failure.refused(refused + "\nCorrect the topic.");
      case SaslAuthenticationException _ ->
          Failure.passing(
              "Cannot log in to %s: %s.\nCheck the group's credential and its mechanism."
                  .formatted(place, cause));
      case SslAuthenticationException _ ->
          Failure.passing(
              "TLS failed with %s: %s.\nCheck the host's name, and the certificates that the group trusts."
                  .formatted(place, cause));
      case TransactionalIdAuthorizationException _, GroupAuthorizationException _ ->
          Failure.passing(
              "%s denies access: %s.\nFor exactly-once, allow the group's login to write transactional ids, and to read consumer groups, that start with tailrace-."
                  .formatted(place, cause));
      case AuthorizationException _ ->
          Failure.passing(
              "%s denies access: %s.\nAllow the group's login to write to %s."
                  .formatted(place, cause, route.topic().text()));
      default -> Failure.passing("Cannot send to %s: %s.".formatted(place, cause));
    };
  }

  Failure unreachable() {
    return Failure.passing(
        "Cannot reach %s.\nCheck the address, whether it needs TLS or a login, and that the broker is up. No change is lost meanwhile."
            .formatted(route.place()));
  }

  Failure stuck() {
    return Failure.passing(
        "%s is not taking events for %s.\nCheck that the topic exists and that its leaders and replicas are up."
            .formatted(route.place(), route.topic().text()));
  }

  Failure missing(String topic) {
    return Failure.passing(
        "%s has no topic %s.\nCreate it, or correct the destination."
            .formatted(route.place(), topic));
  }

  Failure notCreated(String topic, Throwable error) {
    String message =
        "Cannot create the topic %s in %s: %s.\nCreate it yourself, or check the group's topic block and its login's rights."
            .formatted(topic, route.place(), causeOf(error));
    return error instanceof InvalidTopicException
        ? Failure.refused(message)
        : Failure.passing(message);
  }

  /// The client's own message about a JAAS text quotes from it.
  private String causeOf(Throwable error) {
    String told = Failure.causeOf(error);
    return told.contains("JAAS")
        ? "sasl.jaas.config is missing or cannot be parsed"
        : settings.hideSecrets(told);
  }
}
