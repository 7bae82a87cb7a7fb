package dev.tailrace.statement;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// SQL Server's procedures of change event streaming, and their parameters.
@SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
enum Procedure {
  SP_ENABLE_EVENT_STREAM(List.of()),
  SP_DISABLE_EVENT_STREAM(List.of(), "@force"),
  SP_CREATE_EVENT_STREAM_GROUP(
      List.of(
          "@stream_group_name",
          "@destination_type",
          "@destination_location",
          "@destination_credential",
          "@max_message_size_kb",
          "@partition_key_scheme",
          "@partition_key_column_name",
          "@encoding"),
      "@event_hub_connection_string",
      "@event_hub_name"),
  SP_DROP_EVENT_STREAM_GROUP(List.of("@stream_group_name"), "@force"),
  SP_ADD_OBJECT_TO_EVENT_STREAM_GROUP(
      List.of(
          "@stream_group_name",
          "@object_name",
          "@include_all_columns",
          "@include_old_values",
          "@include_old_lob_values"),
      "@schema_name"),
  SP_REMOVE_OBJECT_FROM_EVENT_STREAM_GROUP(
      List.of("@stream_group_name", "@object_name"), "@schema_name", "@force"),
  SP_HELP_CHANGE_FEED_TABLE(
      List.of("@table_group_id", "@table_id", "@source_schema", "@source_name"));

  /// SQL Server's own, in its order.
  final List<String> positional;

  private final List<String> all;

  Procedure(List<String> positional, String... byNameOnly) {
    this.positional = positional;
    this.all = Stream.concat(positional.stream(), Stream.of(byNameOnly)).toList();
  }

  static Optional<Procedure> named(String name) {
    return Stream.of(values()).filter(each -> each.name().equalsIgnoreCase(name)).findFirst();
  }

  static String names() {
    return Stream.of(values())
        .map(each -> each.name().toLowerCase(Locale.ROOT))
        .collect(Collectors.joining(", "));
  }

  /// The real name of a parameter. Tutorials call the first one `@group_name`.
  Optional<String> parameter(String spelling) {
    String name = spelling.equalsIgnoreCase("@group_name") ? "@stream_group_name" : spelling;
    return all.stream().filter(name::equalsIgnoreCase).findFirst();
  }

  String parameters() {
    return all.isEmpty() ? "that it has, which are none" : String.join(", ", all);
  }
}
