package dev.tailrace.statement;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.settings.Settings;
import java.util.Locale;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// The arguments of `sp_create_event_stream_group`, as the settings of a group.
final class GroupRequest {
  private enum Type {
    AZUREEVENTHUBS,
    AZUREEVENTHUBSAPACHEKAFKA,
    AZUREEVENTHUBSAMQP
  }

  private enum Scheme {
    KEY,
    NONE,
    STREAMGROUP,
    TABLE,
    COLUMN
  }

  private enum Encoding {
    JSON,
    BINARY
  }

  static final String CONNECTION_STRING = "@event_hub_connection_string";

  private static final Pattern URL = Pattern.compile("(?is)[a-z]+:(?://.*)?");
  private static final Pattern ENDPOINT =
      Pattern.compile("(?i)(?:^|;)\\s*Endpoint=sb://([\\w.-]+(?::\\d+)?)/?\\s*(?:;|$)");
  private static final Pattern ENTITY_PATH =
      Pattern.compile("(?i)(?:^|;)\\s*EntityPath=([^;\\s]+)");

  private final Settings arguments;
  private final ObjectNode group = JsonNodeFactory.instance.objectNode();

  private GroupRequest(Settings arguments) {
    this.arguments = arguments;
  }

  /// @param identities gives the identity of a credential, by its name
  static Settings of(Settings arguments, UnaryOperator<String> identities) {
    return new GroupRequest(arguments).read(identities);
  }

  /// The credential in which a group's connection string is kept.
  static String credentialOf(String group) {
    return group + ".connection-string";
  }

  private Settings read(UnaryOperator<String> identities) {
    String name = arguments.get("@stream_group_name").name();
    group.put("name", name);
    String format =
        arguments.get("@encoding").choice(Encoding.JSON) == Encoding.JSON ? "json" : "avro";
    if (arguments.get(CONNECTION_STRING).isAbsent()) {
      refuse("@event_hub_name", "This goes with " + CONNECTION_STRING + ".");
      group.put("format", "ces-" + format).put("destination", location());
      login(identities);
    } else {
      refuse("@destination_location", "Give this or a connection string, not both.");
      refuse("@destination_credential", "Give this or a connection string, not both.");
      group
          .put("format", format)
          .put("destination", endpoint())
          .put("credential", credentialOf(name));
    }
    if (arguments.get("@destination_type").choice(Type.AZUREEVENTHUBS) == Type.AZUREEVENTHUBSAMQP
        && isEventHubs()) {
      group.withObjectProperty("eventhubs").put("protocol", "amqp");
    }
    Scheme scheme = arguments.get("@partition_key_scheme").choice(Scheme.KEY);
    group.put(
        "partition-by",
        scheme == Scheme.STREAMGROUP ? "group" : scheme.name().toLowerCase(Locale.ROOT));
    copy("@partition_key_column_name", "partition-column");
    copy("@max_message_size_kb", "max-message-kb");
    return new Settings(group);
  }

  private String location() {
    String location = arguments.get("@destination_location").text().strip();
    return URL.matcher(location).matches() ? location : "eventhubs://" + location;
  }

  /// SQL Server asks for a managed identity by the identity of a credential.
  private void login(UnaryOperator<String> identities) {
    Settings credential = arguments.get("@destination_credential");
    if (isEventHubs()
        && !credential.isAbsent()
        && credential.parse(identities).equalsIgnoreCase("Managed Identity")) {
      group.withObjectProperty("eventhubs").put("auth", "managed-identity");
    } else {
      copy("@destination_credential", "credential");
    }
  }

  private String endpoint() {
    Settings connection = arguments.get(CONNECTION_STRING);
    Matcher endpoint = ENDPOINT.matcher(connection.text());
    if (!endpoint.find()) {
      throw connection.invalid(
          "Expected Endpoint=sb://NAMESPACE.servicebus.windows.net/;SharedAccessKeyName=…;SharedAccessKey=….");
    }
    Settings hub = arguments.get("@event_hub_name");
    Matcher entity = ENTITY_PATH.matcher(connection.text());
    return "eventhubs://"
        + endpoint.group(1)
        + "/"
        + (entity.find() ? hub.text(entity.group(1)) : hub.text());
  }

  private boolean isEventHubs() {
    return group.path("destination").asText().toLowerCase(Locale.ROOT).startsWith("eventhubs:");
  }

  private void copy(String parameter, String key) {
    if (!arguments.get(parameter).isAbsent()) {
      group.put(key, arguments.get(parameter).text());
    }
  }

  private void refuse(String parameter, String why) {
    if (!arguments.get(parameter).isAbsent()) {
      throw arguments.get(parameter).invalid(why);
    }
  }
}
