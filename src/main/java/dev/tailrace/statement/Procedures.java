package dev.tailrace.statement;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.TableName;
import dev.tailrace.group.CredentialOperations;
import dev.tailrace.group.GroupReport;
import dev.tailrace.group.Groups;
import dev.tailrace.postgres.Sql;
import dev.tailrace.service.Instance;
import dev.tailrace.settings.InvalidSetting;
import dev.tailrace.settings.Settings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/// Runs SQL Server's procedures, on the source `main`.
final class Procedures {
  private static final String MAIN = "main";
  private static final Pattern PLAIN = Pattern.compile("[\\p{L}\\p{N}_$]+");
  private static final Pattern BRACKETED = Pattern.compile("\"[^\"]*+\"|\\[((?:[^]]++|]])++)]");

  /// So that a mistake in a setting is put down to the argument that it came from.
  private static final Map<String, String> PARAMETER_OF_KEY =
      Map.of(
          "destination",
          "@destination_location",
          "credential",
          "@destination_credential",
          "max-message-kb",
          "@max_message_size_kb",
          "partition-column",
          "@partition_key_column_name",
          "tables",
          "@object_name",
          "table",
          "@object_name",
          "old-large-values",
          "@include_old_lob_values",
          "secret",
          GroupRequest.CONNECTION_STRING);

  private final Instance instance;
  private final Groups groups;
  private final CredentialOperations credentials;

  Procedures(Instance instance) {
    this.instance = instance;
    this.groups = instance.groups();
    this.credentials = instance.credentials();
  }

  /// The query that `sp_help_change_feed_table` stands for.
  static String help(Settings arguments) {
    var query = new StringBuilder("SELECT * FROM tailrace_sql.change_feed_tables WHERE true");
    Map.of(
            "@table_group_id",
            "table_group_id",
            "@table_id",
            "table_id",
            "@source_schema",
            "schema_name",
            "@source_name",
            "table_name")
        .forEach((parameter, column) -> {
          if (!arguments.get(parameter).isAbsent()) {
            query.append(
                " AND lower(%s::text) = lower(%s)"
                    .formatted(column, Sql.literal(arguments.get(parameter).text())));
          }
        });
    return query + " ORDER BY table_group_name, schema_name, table_name";
  }

  /// Runs any of the others.
  void run(Procedure procedure, Settings arguments) {
    Settings group = arguments.get("@stream_group_name");
    boolean force = bit(arguments.get("@force"));
    try {
      switch (procedure) {
        case SP_ENABLE_EVENT_STREAM -> instance.sourceSetUp().enable(MAIN, arguments);
        case SP_DISABLE_EVENT_STREAM -> {
          List<GroupReport> dropped =
              instance.overview().groups().stream()
                  .filter(each -> each.source().equals(MAIN))
                  .toList();
          instance.sources().disable(MAIN, force);
          dropped.forEach(this::dropConnectionString);
        }
        case SP_CREATE_EVENT_STREAM_GROUP -> create(arguments);
        case SP_DROP_EVENT_STREAM_GROUP -> {
          GroupReport dropped = groups.get(group.text());
          groups.drop(dropped.name(), force);
          dropConnectionString(dropped);
        }
        case SP_ADD_OBJECT_TO_EVENT_STREAM_GROUP ->
            groups.addTables(group.text(), addition(arguments));
        case SP_REMOVE_OBJECT_FROM_EVENT_STREAM_GROUP ->
            groups.removeTable(group.text(), table(arguments), force);
        case SP_HELP_CHANGE_FEED_TABLE ->
            throw new IllegalArgumentException("This one is a query.");
      }
    } catch (InvalidSetting e) {
      List<String> parameter =
          e.path().stream().flatMap(key -> Stream.ofNullable(PARAMETER_OF_KEY.get(key))).toList();
      throw parameter.isEmpty() ? e : new InvalidSetting(parameter, String.valueOf(e.getMessage()));
    } catch (Rejection e) {
      throw Failure.invalid(String.valueOf(e.getMessage()).replace("force=true", "@force = 1"));
    }
  }

  void putCredential(Statement.PutCredential statement) {
    if (hasCredential(statement.name()) != statement.alter()) {
      throw Failure.invalid(
          statement.alter()
              ? "No credential is named " + statement.name() + "."
              : "A credential is named %s already.\nChange it with ALTER DATABASE SCOPED CREDENTIAL."
                  .formatted(statement.name()));
    }
    credentials.put(statement.name(), statement.value());
  }

  void dropCredential(String name) {
    credentials.drop(name);
  }

  private void create(Settings arguments) {
    Settings request = GroupRequest.of(arguments, credentials::identity);
    Settings connection = arguments.get(GroupRequest.CONNECTION_STRING);
    String name = request.get("name").text();
    // A group of that name keeps its credential, and makes this call fail.
    if (connection.isAbsent()
        || instance.overview().groups().stream().anyMatch(group -> group.name().equals(name))) {
      groups.create(request);
      return;
    }
    String credential = GroupRequest.credentialOf(name);
    putCredential(
        new Statement.PutCredential(
            credential,
            new Settings(JsonNodeFactory.instance.objectNode().put("secret", connection.text())),
            false));
    try {
      groups.create(request);
    } catch (RuntimeException e) {
      dropIfUnused(credential);
      throw e;
    }
  }

  private void dropConnectionString(GroupReport group) {
    String credential = GroupRequest.credentialOf(group.name());
    if (group.definition().path("credential").asText().equals(credential)) {
      dropIfUnused(credential);
    }
  }

  private void dropIfUnused(String name) {
    if (credentials.list().stream()
        .anyMatch(
            each -> each.name().equals(name) && !each.fromFile() && each.usedBy().isEmpty())) {
      credentials.drop(name);
    }
  }

  private boolean hasCredential(String name) {
    return credentials.list().stream().anyMatch(each -> each.name().equals(name));
  }

  private static Settings addition(Settings arguments) {
    ObjectNode options = JsonNodeFactory.instance.objectNode();
    Settings allColumns = arguments.get("@include_all_columns");
    if (!allColumns.isAbsent()) {
      options.put("columns", bit(allColumns) ? "all" : "changed");
    }
    Map.of("@include_old_values", "old-values", "@include_old_lob_values", "old-large-values")
        .forEach((parameter, key) -> {
          if (!arguments.get(parameter).isAbsent()) {
            options.put(key, bit(arguments.get(parameter)));
          }
        });
    String table = table(arguments);
    ObjectNode request = JsonNodeFactory.instance.objectNode().put("tables", table);
    if (!options.isEmpty()) {
      request.putObject("table-options").set(table, options);
    }
    return new Settings(request);
  }

  private static String table(Settings arguments) {
    String object = arguments.get("@object_name").text();
    Settings schema = arguments.get("@schema_name");
    return schema.isAbsent()
        ? BRACKETED
            .matcher(object)
            .replaceAll(name ->
                Matcher.quoteReplacement(
                    name.group(1) == null ? name.group() : part(name.group(1).replace("]]", "]"))))
        : part(schema.text()) + "." + part(object);
  }

  /// Unquoted where it can be, since a pattern then ignores letter case, as SQL Server does.
  private static String part(String name) {
    return PLAIN.matcher(name).matches() ? name : TableName.quote(name);
  }

  private static boolean bit(Settings argument) {
    return switch (argument.text("0").toLowerCase(Locale.ROOT)) {
      case "0", "false" -> false;
      case "1", "true" -> true;
      default -> throw argument.invalid("Expected 0 or 1.");
    };
  }
}
