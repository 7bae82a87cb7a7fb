package dev.tailrace.importer;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.change.Failure;
import dev.tailrace.importer.Remark.Kind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.Dump;
import org.snakeyaml.engine.v2.api.DumpSettings;
import org.snakeyaml.engine.v2.common.FlowStyle;
import org.snakeyaml.engine.v2.schema.CoreSchema;

/// A connector as Tailrace's configuration file.
///
/// @param variables those that the file needs from the environment, with what each is
public record ImportedConnector(String yaml, List<Remark> remarks, Map<String, String> variables) {

  /// `serve` knows no such key, and so refuses the file until someone has taken it out.
  private static final String UNRESOLVED = "unresolved-debezium-settings";

  /// @param brokers Kafka's address, which is usually the worker's setting and not the connector's
  public static ImportedConnector read(Path file, @Nullable String brokers) {
    return of(ConnectorFile.read(file), brokers);
  }

  static ImportedConnector of(Map<String, String> settings, @Nullable String brokers) {
    var ledger = new Ledger(settings);
    var draft = new Draft();
    Engine engine = Engine.of(ledger.require("connector.class"));
    String prefix = prefix(ledger);
    String name = name(ledger);
    List<Tables> tables = TableLists.read(ledger, engine);
    String database = new SourceSettings(ledger, engine, draft).carry(tables);

    draft.group().put("source", name);
    tables.stream().map(Tables::toString).forEach(draft.group().putArray("tables")::add);
    new KafkaSettings(ledger, draft)
        .carry(
            brokers,
            engine == Engine.SQLSERVER ? List.of(prefix, inTopic(database)) : List.of(prefix));
    draft.group().put("format", "debezium");
    draft.debezium().put("name", prefix);
    new Converters(ledger, draft).carry();
    new Transforms(ledger, draft).carry();
    new ColumnLists(ledger, tables, draft).carry();
    Leftovers.report(ledger);
    return new ImportedConnector(yaml(name, draft, ledger), ledger.remarks(), ledger.variables());
  }

  public boolean isResolved() {
    return remarks.stream().noneMatch(remark -> remark.kind() == Kind.UNRESOLVED);
  }

  /// The lines that head the file as comments.
  public List<String> report() {
    return report(remarks, variables);
  }

  private static List<String> report(List<Remark> remarks, Map<String, String> variables) {
    var lines = new ArrayList<String>();
    remarks.forEach(remark -> lines.add(remark.toString()));
    variables.forEach((name, meaning) -> lines.add("SET %s: %s.".formatted(name, meaning)));
    return lines;
  }

  /// Before Debezium 2, the prefix was the server's name.
  private static String prefix(Ledger ledger) {
    String key =
        !ledger.has("topic.prefix") && ledger.has("database.server.name")
            ? "database.server.name"
            : "topic.prefix";
    if (!ledger.require(key).matches("[\\w.-]+|.*\\$\\{.*")) {
      throw Failure.invalid(key + " may hold only letters, digits, dots, dashes and underscores.");
    }
    return ledger.text(key, "");
  }

  private static String name(Ledger ledger) {
    String given = ledger.take("name", "debezium");
    if (given.matches("[A-Za-z0-9][\\w.-]{0,127}") && !given.equalsIgnoreCase("main")) {
      return given;
    }
    ledger.remark(
        Kind.CHANGED, "name", "A source cannot have this name, so it is called debezium.");
    return "debezium";
  }

  private static String inTopic(String database) {
    return database.startsWith("${") ? database : database.replaceAll("[^\\w.-]", "_");
  }

  private static String yaml(String name, Draft draft, Ledger ledger) {
    ObjectNode root = JsonNodeFactory.instance.objectNode();
    ledger.remarks().stream()
        .filter(remark -> remark.kind() == Kind.UNRESOLVED)
        .map(remark -> remark.setting().replace("${", "{"))
        .distinct()
        .forEach(setting -> root.withArrayProperty(UNRESOLVED).add(setting));
    root.putObject("sources").set(name, draft.source());
    if (!draft.credentials().isEmpty()) {
      root.set("credentials", draft.credentials());
    }
    root.putObject("groups").set(name, draft.group());
    var style =
        DumpSettings.builder()
            .setDefaultFlowStyle(FlowStyle.BLOCK)
            .setSchema(new CoreSchema())
            .setSplitLines(false)
            .setIndicatorIndent(2)
            .setIndentWithIndicator(true)
            .build();
    return report(ledger.remarks(), ledger.variables()).stream()
            .map(line -> "# " + line + "\n")
            .collect(Collectors.joining())
        + new Dump(style).dumpToString(new ObjectMapper().convertValue(root, Map.class));
  }
}
