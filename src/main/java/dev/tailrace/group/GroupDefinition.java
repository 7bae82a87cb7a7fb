package dev.tailrace.group;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSelection;
import dev.tailrace.destination.Destination;
import dev.tailrace.event.EventOptions;
import dev.tailrace.group.shape.Shape;
import dev.tailrace.settings.Settings;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// What a group sends, and where.
///
/// @param credential the name of the destination's credential
/// @param shown its settings without their secrets, as they are stored and reported
public record GroupDefinition(
    String name,
    String source,
    TableSelection tables,
    boolean snapshot,
    Shape shape,
    EventOptions events,
    Destination destination,
    @Nullable String credential,
    OnRefusal onRefusal,
    OnBudgetSpent onBudgetSpent,
    Cascades cascades,
    JsonNode shown) {
  public enum OnRefusal {
    STOP,
    DEAD_LETTER
  }

  public enum OnBudgetSpent {
    HOLD,
    CUT_OFF
  }

  /// What to do about a table whose log omits what a foreign key does to it.
  public enum Cascades {
    REFUSE,
    IGNORE
  }

  /// SQL Server's limits.
  static final int MAX_GROUPS = 4096;

  private static final int MAX_TABLES = 40_000;

  private static final String[] KEYS =
      Stream.of(
              List.of(
                  "source",
                  "tables",
                  "destination",
                  "credential",
                  "on-refusal",
                  "on-budget-spent",
                  "cascades",
                  "snapshot"),
              EventOptions.KEYS,
              Shape.KEYS,
              Destinations.KEYS)
          .flatMap(List::stream)
          .toArray(String[]::new);

  /// @param sources the names that `source` may have
  static GroupDefinition read(String name, Settings settings, Set<String> sources) {
    settings.allowOnly(KEYS);
    String source = settings.get("source").text(SourceDefinition.MAIN);
    if (!sources.contains(source)) {
      throw settings
          .get("source")
          .invalid(
              "No source is named %s. Known: %s.".formatted(source, String.join(", ", sources)));
    }
    TableSelection tables = tables(settings);

    Destination destination = Destinations.read(name, settings);
    EventOptions events =
        EventOptions.read(settings, destination.maxEventBytes(), destination.topic().isPresent());
    Settings credential = settings.get("credential");
    return new GroupDefinition(
        name,
        source,
        tables,
        settings.get("snapshot").flag(false),
        Shape.read(settings, tables),
        settings.get("destination").blame(() -> events.withExtensions(destination.extensions())),
        destination,
        credential.isAbsent() ? null : credential.name(),
        settings.get("on-refusal").choice(OnRefusal.STOP),
        settings.get("on-budget-spent").choice(OnBudgetSpent.HOLD),
        settings.get("cascades").choice(Cascades.REFUSE),
        settings.redacted());
  }

  /// For a group whose other settings cannot be read, and which only keeps its tables in the log.
  static GroupDefinition tablesOnly(String name, String source, Settings settings) {

    var bare =
        new Settings(
            JsonNodeFactory.instance
                .objectNode()
                .put("source", source)
                .put("destination", "stdout:"));
    return read(
        name,
        bare.with("tables", settings.get("tables").redacted())
            .with("messages", settings.get("messages").redacted()),
        Set.of(source));
  }

  static TableSelection tables(Settings settings) {
    List<Settings> items = settings.get("tables").items();
    if (items.size() > MAX_TABLES) {
      throw settings.get("tables").invalid("A group lists at most 40,000 names and patterns.");
    }
    var messages =
        settings.get("messages").items().stream()
            .map(prefix ->
                prefix.parse(text -> TablePattern.parse(TableName.ofMessages(text).quoted())));
    return new TableSelection(
        Stream.concat(items.stream().map(item -> item.parse(GroupDefinition::table)), messages)
            .toList());
  }

  /// Its names and patterns, without those that stand for messages.
  List<TablePattern> listed() {
    return tables.patterns().stream().filter(pattern -> !pattern.isOfMessages()).toList();
  }

  private static TablePattern table(String text) {
    TablePattern pattern = TablePattern.parse(text);
    if (pattern.isOfMessages()) {
      throw Failure.invalid("Name a prefix of messages under messages.");
    }
    return pattern;
  }

  /// The names of all the credentials that it uses.
  Set<String> credentials() {
    return Stream.of(
            Stream.ofNullable(credential), shape.credentials().stream(), events.credentials())
        .flatMap(names -> names)
        .collect(Collectors.toSet());
  }

  /// The tables of these groups that have to be logged in full.
  static TableSelection whole(Stream<GroupDefinition> groups) {
    return new TableSelection(
        groups
            .filter(group -> group.cascades == Cascades.REFUSE)
            .flatMap(group -> group.tables.patterns().stream())
            .toList());
  }

  boolean hasTopicEach() {
    return destination.topic().orElse("").contains("{table}")
        || (listed().size() == 1 && !listed().getFirst().hasWildcard());
  }
}
