package dev.tailrace.importer;

import dev.tailrace.change.Failure;
import dev.tailrace.importer.Remark.Kind;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/// The connector's settings, and what became of each. One that nobody takes is still [#open] at the
/// end and is reported then, so none can be forgotten.
final class Ledger {
  private final Map<String, String> settings;
  private final Set<String> open;
  private final Set<Remark> remarks = new LinkedHashSet<>();
  private final Map<String, String> variables = new TreeMap<>();

  Ledger(Map<String, String> settings) {
    this.settings = Map.copyOf(settings);
    this.open = new TreeSet<>(settings.keySet());
  }

  boolean has(String key) {
    return !peek(key).isEmpty();
  }

  String peek(String key) {
    return settings.getOrDefault(key, "").strip();
  }

  /// The value, which the caller now answers for.
  String take(String key, String otherwise) {
    open.remove(key);
    return has(key) ? peek(key) : otherwise;
  }

  String require(String key) {
    if (!has(key)) {
      throw Failure.invalid(
          "The connector has no %s. Give the whole configuration of a Debezium source connector."
              .formatted(key));
    }
    return take(key, "");
  }

  /// One of the choices, of which the first is the default. Any other value is unresolved.
  String choice(String key, String... choices) {
    String value = take(key, choices[0]).toLowerCase(Locale.ROOT);
    if (List.of(choices).contains(value)) {
      return value;
    }
    remark(
        Kind.UNRESOLVED,
        key,
        "Only these can be carried over: " + String.join(", ", choices) + ".");
    return choices[0];
  }

  boolean flag(String key, boolean otherwise) {
    return Boolean.parseBoolean(choice(key, String.valueOf(otherwise), String.valueOf(!otherwise)));
  }

  /// A value for the file. In both programs `${` starts a reference, so one to a config provider of
  /// Connect becomes a variable.
  String text(String key, String otherwise, UnaryOperator<String> spelling) {
    String value = take(key, otherwise);
    return value.contains("${") ? secret(key) : spelling.apply(value);
  }

  String text(String key, String otherwise) {
    return text(key, otherwise, UnaryOperator.identity());
  }

  /// A variable in place of the value.
  String secret(String key) {
    open.remove(key);
    return variable(key.toUpperCase(Locale.ROOT).replaceAll("\\W", "_"), "the value of " + key);
  }

  String variable(String name, String meaning) {
    variables.put(name, meaning);
    return "${" + name + "}";
  }

  void remark(Kind kind, String key, String reason) {
    open.remove(key);
    remarks.add(new Remark(kind, key, reason));
  }

  /// The keys that match and have been neither taken nor remarked on.
  List<String> open(String regex) {
    return open.stream().filter(Pattern.compile(regex, Pattern.DOTALL).asMatchPredicate()).toList();
  }

  List<Remark> remarks() {
    return remarks.stream().sorted(Comparator.comparing(Remark::kind)).toList();
  }

  Map<String, String> variables() {
    return variables;
  }
}
