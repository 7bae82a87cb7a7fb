package dev.tailrace.destination.kafka;

import dev.tailrace.settings.Settings;
import java.util.Map;

/// The login to Amazon MSK by IAM. AWS's library signs each one anew, and is only named here, so
/// that it loads when a group uses it.
final class MskIam {
  static final String MECHANISM = "AWS_MSK_IAM";

  private static final String LIBRARY = "software.amazon.msk.auth.iam.";

  private MskIam() {}

  /// What the mechanism implies, if a group asks for it. The group's own properties win, so its
  /// `sasl.jaas.config` can name a role to assume.
  static Map<String, String> presets(Settings group) {
    Settings mechanism = group.get("kafka").get("sasl.mechanism");
    if (!mechanism.text("").equalsIgnoreCase(MECHANISM)) {
      return Map.of();
    }
    if (!group.get("credential").isAbsent()) {
      throw group
          .get("credential")
          .invalid(
              MECHANISM + " takes AWS's credentials from the environment, and none of Tailrace's.");
    }
    if (!mechanism.text().equals(MECHANISM)) {
      throw mechanism.invalid("Kafka knows this mechanism only as " + MECHANISM + ".");
    }
    return Map.of(
        "security.protocol", "SASL_SSL",
        "sasl.jaas.config", LIBRARY + "IAMLoginModule required;",
        "sasl.client.callback.handler.class", LIBRARY + "IAMClientCallbackHandler");
  }
}
