package dev.tailrace.settings;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.change.Failure;
import java.io.File;
import java.nio.file.Path;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// One node of a tree of settings, and its path. Keys and choices may be in any letter case.
public final class Settings {

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,127}");

  private static final Pattern TIME = Pattern.compile("(\\d{1,9}) ?(ms|[smhd])");
  private static final Pattern SIZE =
      Pattern.compile("(?i)(\\d{1,15}(?:\\.\\d+)?) ?(?:([KMGT])i?)?B?");

  private final JsonNode node;
  private final List<String> path;

  /// What to show in place of each secret that has been read, shared by the whole tree.
  private final Map<List<String>, String> secrets;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public Settings(JsonNode root) {
    this(root, List.of(), new HashMap<>());
  }

  /// A value that stands alone, such as a request's parameter.
  public static Settings of(String key, @Nullable String text) {
    return new Settings(JsonNodeFactory.instance.objectNode().put(key, text)).get(key);
  }

  private Settings(JsonNode node, List<String> path, Map<List<String>, String> secrets) {
    this.node = node;
    this.path = path;
    this.secrets = secrets;
  }

  /// The text of a setting that is or holds a secret, and so may be neither stored nor shown.
  ///
  /// @param shownAs what is stored and shown instead, which has to pass the same checks
  public String secret(String shownAs) {
    String text = text();
    if (!text.equals(shownAs)) {
      secrets.put(path, shownAs);
    }
    return text;
  }

  /// For settings that are to be stored as they are.
  public void refuseSecrets() {
    for (List<String> secret : secrets.keySet()) {
      throw new InvalidSetting(
          secret, "This would be stored in the clear. Put the secret in a credential.");
    }
  }

  /// A copy of this node without the secrets that have been read from it.
  @JsonValue
  public JsonNode redacted() {
    if (node.isObject()) {
      ObjectNode copy = JsonNodeFactory.instance.objectNode();
      entries().forEach((key, entry) -> copy.set(key, entry.redacted()));
      return copy;
    }
    return secrets.get(path) instanceof String shown
        ? JsonNodeFactory.instance.textNode(shown)
        : node;
  }

  public long number(long otherwise, long min, long max) {
    String text = text(Long.toString(otherwise));
    if (!text.matches("-?\\d{1,18}") || Long.parseLong(text) < min || Long.parseLong(text) > max) {
      throw invalid("Expected a whole number from %d to %d.".formatted(min, max));
    }
    return Long.parseLong(text);
  }

  public boolean isAbsent() {
    return node.isMissingNode() || node.isNull();
  }

  /// The child under a key, which may be absent.
  public Settings get(String key) {
    List<String> spellings = entries().keySet().stream().filter(key::equalsIgnoreCase).toList();
    if (spellings.size() > 1) {
      throw child(spellings.get(1)).invalid("This key is given twice.");
    }
    return child(spellings.isEmpty() ? key : spellings.getFirst());
  }

  public Map<String, Settings> entries() {
    if (!isAbsent() && !node.isObject()) {
      throw invalid("Expected keys with values.");
    }
    var entries = new LinkedHashMap<String, Settings>();
    node.fieldNames().forEachRemaining(key -> entries.put(key, child(key)));
    return entries;
  }

  /// The entries of a map whose keys are names that users choose.
  public Map<String, Settings> named() {
    Map<String, Settings> entries = entries();
    entries.forEach((name, entry) -> entry.requireName(name));
    return entries;
  }

  /// The text, which has to be fit to name a source, a group or a credential.
  public String name() {
    return requireName(text());
  }

  /// A new tree of this map, less one key.
  public Settings without(String key) {
    ObjectNode copy = JsonNodeFactory.instance.objectNode();
    entries()
        .forEach((spelling, entry) -> {
          if (!spelling.equalsIgnoreCase(key)) {
            copy.set(spelling, entry.node);
          }
        });
    return new Settings(copy);
  }

  /// A new tree of this map, with one key set.
  public Settings with(String key, JsonNode value) {
    Settings copy = without(key);
    ((ObjectNode) copy.node).set(key, value);
    return copy;
  }

  public Settings with(String key, List<String> items) {
    ArrayNode list = JsonNodeFactory.instance.arrayNode();
    items.forEach(list::add);
    return with(key, list);
  }

  /// The items of a list. A single value is a list of one.
  public List<Settings> items() {
    if (!node.isArray()) {
      return isAbsent() ? List.of() : List.of(this);
    }
    return IntStream.range(0, node.size())
        .mapToObj(index -> new Settings(node.path(index), pathTo(Integer.toString(index)), secrets))
        .toList();
  }

  public String text() {
    if (isAbsent()) {
      throw invalid("A value is required.");
    }
    if (!node.isValueNode()) {
      throw invalid("Expected a single value.");
    }
    return node.asText();
  }

  public String text(String otherwise) {
    return isAbsent() ? otherwise : text();
  }

  /// Reads the text with a parser, whose [Failure] is put down to this setting.
  public <T> T parse(Function<String, T> parser) {
    return blame(() -> parser.apply(text()));
  }

  /// Runs a check, and puts a mistake that it finds down to this setting.
  public <T> T blame(Supplier<T> check) {
    try {
      return check.get();
    } catch (Failure failure) {
      throw failure.kind() == Failure.Kind.TRANSIENT ? failure : invalid(failure.getMessage());
    }
  }

  public void blame(Runnable check) {
    blame(() -> {
      check.run();
      return true;
    });
  }

  /// The path of a file that can be read, or null if the setting is absent.
  public @Nullable Path file() {
    if (isAbsent()) {
      return null;
    }
    var file = new File(text());
    if (!file.isFile() || !file.canRead()) {
      throw invalid("Cannot read this file.");
    }
    return file.toPath();
  }

  /// A size such as `500MB`, in which a KB is 1,024 bytes.
  public long bytes(long otherwise) {
    Matcher size = SIZE.matcher(text(Long.toString(otherwise)));
    if (!size.matches()) {
      throw invalid("Expected a size such as 500MB or 10GB.");
    }
    int power =
        size.group(2) == null ? 0 : 1 + "KMGT".indexOf(size.group(2).toUpperCase(Locale.ROOT));
    return (long) Math.scalb(Double.parseDouble(size.group(1)), 10 * power);
  }

  /// A time such as `500ms`, `30s`, `5m`, `2h` or `1d`.
  public Duration duration() {
    Matcher time = TIME.matcher(text().strip().toLowerCase(Locale.ROOT));
    if (!time.matches()) {
      throw invalid("Expected a time with its unit, such as 30s, 5m or 1h.");
    }
    return Duration.of(
        Long.parseLong(time.group(1)),
        switch (time.group(2)) {
          case "ms" -> ChronoUnit.MILLIS;
          case "s" -> ChronoUnit.SECONDS;
          case "m" -> ChronoUnit.MINUTES;
          case "h" -> ChronoUnit.HOURS;
          default -> ChronoUnit.DAYS;
        });
  }

  public boolean flag(boolean otherwise) {
    return switch (text(Boolean.toString(otherwise)).toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw invalid("Expected true or false.");
    };
  }

  /// A constant, spelled with dashes.
  public <E extends Enum<E>> E choice(E otherwise) {
    List<E> choices = List.of(otherwise.getDeclaringClass().getEnumConstants());
    String text = text(spelling(otherwise));
    return choices.stream()
        .filter(choice -> spelling(choice).equalsIgnoreCase(text))
        .findFirst()
        .orElseThrow(() ->
            invalid(
                "Expected one of: %s."
                    .formatted(
                        choices.stream()
                            .map(Settings::spelling)
                            .collect(Collectors.joining(", ")))));
  }

  public void allowOnly(String... keys) {
    entries()
        .forEach((key, entry) -> {
          if (Stream.of(keys).noneMatch(key::equalsIgnoreCase)) {
            throw entry.invalid("Unknown key. Known here: " + String.join(", ", keys) + ".");
          }
        });
  }

  public InvalidSetting invalid(String message) {
    return new InvalidSetting(path, message);
  }

  private static String spelling(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  private String requireName(String name) {
    if (!NAME.matcher(name).matches()) {
      throw invalid("A name has up to 128 letters, digits, dots, dashes and underscores.");
    }
    return name;
  }

  private Settings child(String key) {
    return new Settings(node.path(key), pathTo(key), secrets);
  }

  private List<String> pathTo(String key) {
    return Stream.concat(path.stream(), Stream.of(key)).toList();
  }
}
