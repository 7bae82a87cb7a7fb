package dev.tailrace.statement;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.testing.Json;
import org.junit.jupiter.api.Test;

class GroupRequestTest {
  private static JsonNode group(String arguments) {
    return GroupRequest.of(
            ParserTest.arguments("EXEC sp_create_event_stream_group " + arguments),
            name -> name.equals("entra") ? "Managed Identity" : "policy")
        .redacted();
  }

  @Test
  void takesTheRealParametersInTheirOrder() {
    assertThat(
            group(
                "N'g', N'AzureEventHubsAMQP', N'shop.example/hub', key, 512, 'Column', 'region', 'Binary'"))
        .isEqualTo(
            Json.parse(
                """
                {"name": "g", "format": "ces-avro", "destination": "eventhubs://shop.example/hub", "credential": "key", "eventhubs": {"protocol": "amqp"},
                 "max-message-kb": "512", "partition-by": "column", "partition-column": "region"}\
                """));
  }

  @Test
  void asksForAManagedIdentityWhereTheCredentialDoes() {
    assertThat(
            group(
                "'g', 'AzureEventHubs', 'shop.example:9093/hub', entra, NULL, @partition_key_scheme = 'StreamGroup'"))
        .isEqualTo(
            Json.parse(
                """
                {"name": "g", "format": "ces-json", "destination": "eventhubs://shop.example:9093/hub", "eventhubs": {"auth": "managed-identity"}, "partition-by": "group"}\
                """));
  }

  @Test
  void keepsAConnectionStringOutOfTheSettings() {
    assertThat(
            group(
                "@GROUP_NAME = 'g', @event_hub_connection_string = 'Endpoint=sb://shop.example/;SharedAccessKeyName=a;SharedAccessKey=b;EntityPath=hub'"))
        .isEqualTo(
            Json.parse(
                """
                {"name": "g", "format": "json", "destination": "eventhubs://shop.example/hub", "credential": "g.connection-string", "partition-by": "key"}\
                """));
  }
}
