package dev.tailrace.cli;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Failure;
import dev.tailrace.group.GroupDefinition;
import dev.tailrace.importer.ImportedConnector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// What `import` prints is a file that `serve` reads.
class ImportedConfigurationTest {
  private static final String COMMON =
      """
      name=shop
      topic.prefix=dbz
      database.hostname=db
      database.user=cdc
      database.password=secret
      table.include.list=sales.customers,sales.orders
      column.exclude.list=sales.customers.password
      column.mask.with.8.chars=sales.customers.ssn
      column.mask.hash.SHA-256.with.salt.x=sales.customers.email
      """;

  private static final Map<String, String> CONNECTORS =
      Map.of(
          "postgresql",
              """
              connector.class=io.debezium.connector.postgresql.PostgresConnector
              database.dbname=shop
              plugin.name=pgoutput
              database.sslmode=require
              decimal.handling.mode=string
              time.precision.mode=adaptive_time_microseconds
              binary.handling.mode=base64-url-safe
              interval.handling.mode=string
              unavailable.value.placeholder=null
              tombstones.on.delete=false
              topic.creation.default.partitions=6
              topic.creation.default.replication.factor=3
              producer.override.security.protocol=SASL_SSL
              producer.override.sasl.mechanism=SCRAM-SHA-512
              producer.override.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
              """,
          "mysql",
              """
              connector.class=io.debezium.connector.mysql.MySqlConnector
              database.include.list=sales
              bigint.unsigned.handling.mode=precise
              value.converter=io.confluent.connect.avro.AvroConverter
              value.converter.schema.registry.url=https://registry:8081
              value.converter.basic.auth.user.info=user:password
              transforms=unwrap
              transforms.unwrap.type=io.debezium.transforms.ExtractNewRecordState
              transforms.unwrap.delete.tombstone.handling.mode=rewrite
              """,
          "sqlserver",
              """
              connector.class=io.debezium.connector.sqlserver.SqlServerConnector
              database.names=erp
              database.encrypt=false
              column.exclude.list=
              column.include.list=sales.customers.(id|email),sales.orders.id
              """);

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "postgresql, dbz.{schema}.{table}",
    "mysql, dbz.{schema}.{table}",
    "sqlserver, dbz.erp.{schema}.{table}"
  })
  void loadsWithItsTablesTopicsAndMasks(String engine, String topic) throws IOException {
    var declared = load(COMMON + CONNECTORS.get(engine)).declared();
    assertThat(requireNonNull(declared.sources().get("shop")).url().scheme()).isEqualTo(engine);
    GroupDefinition group = declared.groups().getFirst();
    assertThat(group.destination().topic()).contains(topic);
    assertThat(group.tables().patterns())
        .map(Object::toString)
        .containsExactly("sales.customers", "sales.orders");
    assertThat(group.shape().credentials()).containsExactly("mask");
    assertThat(group.shown().at("/table-options/sales.customers/mask/ssn").asText())
        .isEqualTo("redact");
  }

  @Test
  void doesNotLoadWhileAFilterIsUnresolved() {
    String filter = "transforms=eu\ntransforms.eu.type=io.debezium.transforms.Filter";
    assertThatThrownBy(() -> load(COMMON + CONNECTORS.get("postgresql") + filter))
        .isInstanceOf(Failure.class)
        .hasMessageContaining("unresolved-debezium-settings");
  }

  private Configuration load(String properties) throws IOException {
    var connector =
        ImportedConnector.read(
            Files.writeString(folder.resolve("connector.properties"), properties), "broker:9092");
    var environment =
        new HashMap<>(Map.of(Configuration.HOME_VARIABLE, "postgresql://home@state/tailrace"));
    connector.variables().keySet().forEach(name -> environment.put(name, "p@ss/word: #1"));
    return Configuration.load(
        Files.writeString(folder.resolve("tailrace.yaml"), connector.yaml()), environment);
  }
}
