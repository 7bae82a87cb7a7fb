package dev.tailrace.destination.amqp;

import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import java.util.regex.Pattern;

/// An address, which may hold `{schema}` and `{table}`.
record AddressTemplate(String text) {

  private static final int MAX_LENGTH = 1024;
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(?:schema|table)}");
  private static final Pattern FORBIDDEN = Pattern.compile("[{}\\p{Cntrl}]");

  AddressTemplate {
    if (text.length() > MAX_LENGTH
        || FORBIDDEN.matcher(PLACEHOLDER.matcher(text).replaceAll("")).find()) {
      throw Failure.invalid(
          "An address has up to 1,024 printable characters, and no braces but those of {schema} and {table}.");
    }
  }

  boolean isFixed() {
    return !text.contains("{");
  }

  String addressOf(TableName table) {
    return table.fill(text);
  }
}
