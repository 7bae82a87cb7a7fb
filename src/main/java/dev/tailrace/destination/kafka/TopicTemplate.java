package dev.tailrace.destination.kafka;

import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import java.util.regex.Pattern;

/// A topic's name, which may hold `{schema}` and `{table}`.
record TopicTemplate(String text) {

  private static final Pattern SYNTAX = Pattern.compile("(?:[\\w.-]|\\{schema}|\\{table}){1,249}");

  TopicTemplate {
    if (!SYNTAX.matcher(text).matches() || text.equals(".") || text.equals("..")) {
      throw Failure.invalid(
          "A topic has up to 249 letters, digits, dots, dashes and underscores, and may hold {schema} and {table}.");
    }
  }

  boolean isFixed() {
    return !text.contains("{");
  }

  String topicOf(TableName table) {
    return table.fill(text);
  }
}
