package dev.tailrace.source.mysql;

import dev.tailrace.change.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A statement in the binlog.
///
/// @param database the session's, or empty
record Query(String database, String text) {
  /// A comment that starts with `!` or `M!` is code.
  private static final Pattern TOKEN =
      Pattern.compile(
          "/\\*M?!\\d*|\\*/|/\\*.*?\\*/|(?:#|--\\s)[^\\n]*|'(?:[^'\\\\]++|\\\\.|'')*+'|`(?<ticked>(?:[^`]++|``)*+)`|\"(?<quoted>(?:[^\"]++|\"\")*+)\"|(?<word>[\\w$\\P{ASCII}]+|\\.)",
          Pattern.DOTALL);

  private static final Pattern MOVES_ROWS =
      Pattern.compile(
          "(RENAME TABLES?|DROP TABLES?|CREATE OR REPLACE TABLE|ALTER (ONLINE )?IGNORE) .*|ALTER (ONLINE )?TABLE .* ((DROP|TRUNCATE|EXCHANGE|CONVERT) (PARTITION|TABLE)|(IMPORT|DISCARD) (PARTITION .* )?TABLESPACE|RENAME(?! (COLUMN|INDEX|KEY) ))( .*)?");

  private static final Pattern REWRITES_ROWS =
      Pattern.compile(
          "ALTER (ONLINE )?TABLE .* (MODIFY|CHANGE|CONVERT TO|PRIMARY KEY|ADD .*(DEFAULT(?! NULL)|NOT NULL|AS))( .*)?");

  private static final Pattern WRITES =
      Pattern.compile(
          "(INSERT|UPDATE|DELETE|REPLACE|LOAD|SELECT|DO|CALL|WITH) .*|CREATE TABLE .* SELECT .*");

  static Query of(BinlogEvent event) {
    Input in = event.body();
    in.take(8); // The thread, and how long it took.
    int databaseBytes = in.unsignedByte();
    in.take(2); // An error code.
    in.take((int) in.unsigned(2)); // The session's settings.
    String database = in.text(databaseBytes);
    in.take(1);
    Input text = event.type() == BinlogEvent.COMPRESSED_QUERY ? BinlogEvent.inflate(in) : in;
    return new Query(database, text.text(text.remaining()));
  }

  /// What follows a start that the server itself writes, or null.
  @Nullable String after(String start) {
    return text.startsWith(start) ? text.substring(start.length()).toLowerCase(Locale.ROOT) : null;
  }

  /// What it does to a table, as far as its words tell.
  enum Effect {
    NONE,
    TRUNCATES,
    /// Rows come or go.
    MOVES_ROWS,
    REWRITES_ROWS,
    /// It is DML that was logged as its text.
    WRITES
  }

  /// The effect on each of these tables that it may have one on.
  Map<TableName, Effect> effects(Collection<TableName> tables) {
    var words = new ArrayList<String>();
    var keywords = new StringJoiner(" ");
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      if (token.group("word") instanceof String word) {
        words.add(word);
        keywords.add(word.toUpperCase(Locale.ROOT));
      } else if (token.group("ticked") != null || token.group("quoted") != null) {
        words.add(
            token.group("ticked") instanceof String name
                ? name.replace("``", "`")
                : token.group("quoted").replace("\"\"", "\""));
        keywords.add("?");
      }
    }
    String shape = keywords.toString().replaceFirst("^SET STATEMENT .*? FOR ", "");
    Effect effect =
        shape.startsWith("TRUNCATE ")
            ? Effect.TRUNCATES
            : WRITES.matcher(shape).matches()
                ? Effect.WRITES
                : MOVES_ROWS.matcher(shape).matches() || shape.matches("DROP (DATABASE|SCHEMA) .*")
                    ? Effect.MOVES_ROWS
                    : REWRITES_ROWS.matcher(shape).matches() ? Effect.REWRITES_ROWS : Effect.NONE;
    if (effect == Effect.NONE) {
      return Map.of();
    }
    var named = new HashSet<TableName>();
    int first =
        words.size() - shape.split(" ", -1).length + (shape.startsWith("TRUNCATE TABLE ") ? 2 : 1);
    for (int at = first;
        at < words.size() && (effect != Effect.TRUNCATES || named.isEmpty());
        at++) {
      boolean qualified = at + 2 < words.size() && words.get(at + 1).equals(".");
      named.add(
          qualified
              ? new TableName(words.get(at), words.get(at + 2))
              : new TableName(database, words.get(at)));
      at += qualified ? 2 : 0;
    }
    // A trigger may write to any table of the database.
    Predicate<TableName> touched =
        table ->
            named.contains(table)
                || (effect == Effect.WRITES
                    && (table.schema().equals(database) || words.contains(table.schema())))
                || (shape.matches("DROP (DATABASE|SCHEMA) .*")
                    && words.getLast().equals(table.schema()));
    return tables.stream().filter(touched).collect(Collectors.toMap(table -> table, _ -> effect));
  }

  /// For a server that ignores the letter case of names.
  Query inLowerCase() {
    return new Query(database.toLowerCase(Locale.ROOT), text.toLowerCase(Locale.ROOT));
  }
}
