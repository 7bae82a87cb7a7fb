package dev.tailrace.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.settings.InvalidSetting;
import dev.tailrace.settings.Settings;
import dev.tailrace.source.DatabaseUrls;
import dev.tailrace.testing.Fuzzer;
import org.junit.jupiter.api.Test;

class NamesFuzzTest {
  @Test
  void aDatabaseUrlIsReadOrRefused() {
    new Fuzzer(Failure.class, bytes -> DatabaseUrls.parse(new String(bytes, UTF_8)))
        .run(
            "postgresql://u%40x:p%3A@a:5432,[::1]:6/d%20b?sslmode=require&connect_timeout=5",
            "mysql://u:p@db:3306/shop", "sqlserver://u:p@db:1433/erp");
  }

  @Test
  void aDestinationIsReadOrRefused() {
    new Fuzzer(
            InvalidSetting.class,
            bytes ->
                Destinations.read(
                    "g",
                    new Settings(
                        JsonNodeFactory.instance
                            .objectNode()
                            .put("destination", new String(bytes, UTF_8)))))
        .run(
            "kafka://a:9092,[::1]:1/cdc.{schema}.{table}",
            "amqps://broker:5671/a/{table}",
            "https://sink:8443/a%20b?c=d",
            "stdout:");
  }

  @Test
  void aTablePatternIsReadOrRefused() {
    new Fuzzer(
            Failure.class,
            bytes ->
                TablePattern.parse(new String(bytes, UTF_8))
                    .matches(new TableName("public", "a".repeat(63))))
        .run("public.*a*a*b", "\"Sales\".\"a\"\"b\"", "public.orders");
  }
}
