package dev.tailrace.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.regex.Pattern;

/// A table's name, exactly as the database spells it.
public record TableName(String schema, String table) {

  private static final Pattern PLAIN = Pattern.compile("[a-z_][a-z0-9_$]*");

  /// No real schema's name may start with `pg_`.
  static final String MESSAGES = "pg_message";

  /// Stands for the log's messages with one prefix, each of which is a row of one column.
  public static TableName ofMessages(String prefix) {
    return new TableName(MESSAGES, prefix);
  }

  public boolean isOfMessages() {
    return schema.equals(MESSAGES);
  }

  /// The name as a user types it: quoted only where it has to be.
  @Override
  public String toString() {
    return quotedIfNeeded(schema) + "." + quotedIfNeeded(table);
  }

  /// Its number, where the database has none that lasts. So a table may be dropped and made again,
  /// or swapped for another.
  public long id() {
    return UUID.nameUUIDFromBytes(quoted().getBytes(UTF_8)).getMostSignificantBits() >>> 1;
  }

  /// The name as it goes into a statement.
  public String quoted() {
    return quote(schema) + "." + quote(table);
  }

  public static String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  private static String quotedIfNeeded(String identifier) {
    return PLAIN.matcher(identifier).matches() ? identifier : quote(identifier);
  }

  /// Replaces `{schema}` and `{table}` in a topic or an address. Brokers refuse or give a meaning
  /// to most punctuation, so that becomes `_`.
  public String fill(String template) {
    return template.replace("{schema}", harmless(schema)).replace("{table}", harmless(table));
  }

  private static String harmless(String name) {
    return name.replaceAll("[^\\w.-]", "_");
  }
}
