package dev.tailrace.statement;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.settings.Settings;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/// Collects a statement's options as the settings of an operation.
final class Options {
  private final ObjectNode values = JsonNodeFactory.instance.objectNode();

  /// Reads `[OR REPLACE] subject [IF NOT EXISTS] name`.
  static Options ofCreate(Cursor in, Statement.Subject subject) {
    var options = new Options();
    boolean replace = in.accept("OR", "REPLACE");
    in.expect(subject.name());
    if (replace && in.at("IF", "NOT")) {
      throw in.expected("OR REPLACE or IF NOT EXISTS, and not both");
    }
    boolean ifNotExists = in.at("IF", "NOT");
    if (ifNotExists) {
      in.expect("IF", "NOT", "EXISTS");
    }
    options
        .values
        .put("replace", replace)
        .put("if-not-exists", ifNotExists)
        .put("name", in.name("a name"));
    return options;
  }

  /// The key for a keyword: `APPEND_ONLY` is `append-only`.
  static String keyOf(Token keyword) {
    return keyword.value().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  void put(String key, Token place, @Nullable String value) {
    requireNew(key, place);
    values.put(key, value);
  }

  void put(String key, Token place, List<String> items) {
    requireNew(key, place);
    items.forEach(values.putArray(key)::add);
  }

  Settings settings() {
    return new Settings(values);
  }

  private void requireNew(String key, Token place) {
    if (values.has(key)) {
      throw new SyntaxError("This is given twice. Expected it once.", place);
    }
  }
}
