package dev.tailrace.importer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.importer.Remark.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/// A small PostgreSQL connector with some settings added, and what importing it gives.
record Connector(ImportedConnector imported) {
  private static final Map<String, String> BASE =
      Map.of(
          "name", "shop",
          "connector.class", "io.debezium.connector.postgresql.PostgresConnector",
          "database.hostname", "db",
          "database.user", "cdc",
          "database.dbname", "shop",
          "plugin.name", "pgoutput",
          "topic.prefix", "pg",
          "table.include.list", "public.customers,public.orders");

  /// @param settings each as `key=value`
  static Connector with(String... settings) {
    var all = new HashMap<>(BASE);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      all.put(parts[0], parts[1]);
    }
    return new Connector(ImportedConnector.of(all, "broker:9092"));
  }

  JsonNode file() {
    return new ObjectMapper()
        .valueToTree(new Load(LoadSettings.builder().build()).loadFromString(imported.yaml()));
  }

  /// A setting of the group, as JSON in single quotes.
  String group(String pointer) {
    return file().at("/groups/shop/" + pointer).toString().replace('"', '\'');
  }

  String source(String key) {
    return file().at("/sources/shop/" + key).asText();
  }

  List<String> listedAs(Kind kind) {
    return imported.remarks().stream()
        .filter(remark -> remark.kind() == kind)
        .map(Remark::setting)
        .distinct()
        .toList();
  }
}
