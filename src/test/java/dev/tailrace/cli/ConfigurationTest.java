package dev.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Failure;
import dev.tailrace.group.GroupDefinition;
import dev.tailrace.source.postgres.PostgresDatabaseUrl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigurationTest {

  private static final String CLEAN =
      """
      sources:
        shop:
          url: postgresql://cdc:${SHOP_PASSWORD}@db:5432/shop
      groups:
        orders:
          source: shop
          tables: [public.orders, "sales.*"]
          destination: stdout:
          format: json
          snapshot: false
      """;

  @TempDir Path folder;

  static Stream<byte[]> savedInOtherWays() {
    return Stream.of(
        CLEAN.getBytes(UTF_8),
        ("\uFEFF" + CLEAN).getBytes(UTF_8),
        CLEAN.getBytes(UTF_16),
        CLEAN.replace("\n", "\r\n").getBytes(UTF_8),
        CLEAN.replace("\n", "  \n\n").getBytes(UTF_8),
        CLEAN.replace("\n", " # note\n").getBytes(UTF_8),
        CLEAN
            .replace("groups", "Groups")
            .replace("json", "JSON")
            .replace("false", "False")
            .getBytes(UTF_8));
  }

  @ParameterizedTest
  @MethodSource("savedInOtherWays")
  void readsAFileHoweverItWasSaved(byte[] file) throws IOException {
    Configuration configuration = load(file);
    assertThat(
            ((PostgresDatabaseUrl) configuration.declared().sources().get("shop").url())
                .url()
                .connectOptions(0)
                .getPassword())
        .isEqualTo("a/b: #c%");
    GroupDefinition group = configuration.declared().groups().getFirst();
    assertThat(group.source()).isEqualTo("shop");
    assertThat(group.tables().patterns()).hasToString("[public.orders, sales.*]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          format: json    | formt: json           | line 9: groups.orders.formt: Unknown key
          format: json    | format: yaml          | line 9: groups.orders.format: Expected one of
          format: json    | Source: main          | line 9: groups.orders.Source: This key is given twice
          format: json    | source: main          | line 9: groups.orders.source: This key is given twice
          format: json    | mode: binary          | line 9: groups.orders.mode: stdout: has no headers
          snapshot: false | snapshot: soon        | line 10: groups.orders.snapshot: Expected true or false
          source: shop    | source: shed          | line 6: groups.orders.source: No source is named shed
          public.orders   | orders                | line 7: groups.orders.tables.0: "orders" is not a table
          stdout:         | kafka://broker:9092   | line 8: groups.orders.destination: This is not a Kafka URL
          stdout:         | kafka://broker/a b    | line 8: groups.orders.destination: A topic has
          stdout:         | smtp://broker/orders  | line 8: groups.orders.destination: A destination is
          SHOP_PASSWORD   | UNSET                 | line 3: sources.shop.url: The environment variable UNSET
          db:5432         | db:port               | line 3: sources.shop.url: This is not a PostgreSQL URL
          url:            | slots:                | line 3: sources.shop.slots: Unknown key
          "sales.*"]      | "sales.*"             | line 8: This is not valid YAML
          """)
  void namesTheLineOfAMistake(String right, String wrong, String message) {
    assertThatThrownBy(() -> load(CLEAN.replace(right, wrong).getBytes(UTF_8)))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("tailrace.yaml, " + message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          lingr.ms: 5         | Kafka's producer has no such property
          linger.ms: soon     | Invalid value soon for configuration linger.ms
          key.serializer: x   | Tailrace sets this property itself
          """)
  void checksProducerProperties(String property, String message) {
    String file = CLEAN.replace("stdout:", "kafka://broker/orders\n    kafka: {" + property + "}");
    assertThatThrownBy(() -> load(file.getBytes(UTF_8)))
        .hasMessageContaining("line 9")
        .hasMessageContaining(message);
  }

  @Test
  void refusesAFileThatIsTooDeepOrExpandsWithoutEnd() {
    assertThatThrownBy(() -> load("[".repeat(100_000).getBytes(UTF_8)))
        .hasMessageContaining("nested");
    assertThatThrownBy(() -> load("a: &a [*a, *a]".getBytes(UTF_8))).hasMessageContaining("nested");
  }

  private Configuration load(byte[] file) throws IOException {
    return Configuration.load(
        Files.write(folder.resolve("tailrace.yaml"), file),
        Map.of("TAILRACE_DATABASE", "postgresql://home/home", "SHOP_PASSWORD", "a/b: #c%"));
  }
}
