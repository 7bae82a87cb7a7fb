package dev.tailrace.stream;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.postgres.Replies;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.store.JsonText;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/// A connection on which streams behave as Snowflake's: a transaction sees all that was committed
/// before it, and DML consumes what it reads. The database says which streams a statement has used.
///
/// It is for one virtual thread, but any may close it, which also ends a running statement.
public final class SqlSession implements AutoCloseable {
  /// The SQLSTATE of reading a stream whose source is down, or whose changes cannot be written.
  public static final String BEHIND = "TR001";

  private static final Pattern KEYWORD = Pattern.compile("[A-Za-z]*");
  private static final Set<String> DML = Set.of("INSERT", "UPDATE", "DELETE", "MERGE");

  /// These read no stream, and some have to come before a transaction's first query.
  private static final Set<String> CONTROL =
      Set.of(
          "BEGIN",
          "START",
          "COMMIT",
          "END",
          "ROLLBACK",
          "ABORT",
          "SAVEPOINT",
          "RELEASE",
          "SET",
          "RESET",
          "SHOW",
          "LOCK",
          "DISCARD",
          "PREPARE");

  private static final Pattern CHAIN =
      Pattern.compile("(?is)(COMMIT|END|ROLLBACK|ABORT).*\\bAND\\s+CHAIN\\b.*");
  private static final Pattern MOVES_PATH =
      Pattern.compile("(?is)(RE)?SET\\b.*\\b(search_path|schema)\\b.*|(RESET|DISCARD)\\s+ALL\\b.*");

  /// The statement cannot run in a transaction block, or ends transactions itself.
  private static final Set<String> NEEDS_NO_BLOCK = Set.of("25001", "2D000");

  private static final String EXTEND_PATH =
      "SELECT pg_catalog.set_config('search_path', concat_ws(', ', nullif(path, ''), 'tailrace_sql'), false) FROM pg_catalog.current_setting('search_path') path WHERE strpos(path, 'tailrace_sql') = 0";

  private final TextConnection connection;
  private final Freshening feeds;
  private final Consumer<SqlSession> onClose;

  SqlSession(TextConnection connection, Freshening feeds, Consumer<SqlSession> onClose) {
    this.connection = connection;
    this.feeds = feeds;
    this.onClose = onClose;
    connection.run(EXTEND_PATH);
  }

  /// Runs one statement, whose text starts at its first token. Throws a [SqlError] if the server
  /// refuses it, and a [Failure] if the connection ends.
  public void execute(String statement, Replies replies) {
    Matcher first = KEYWORD.matcher(statement);
    String keyword = first.lookingAt() ? first.group().toUpperCase(Locale.ROOT) : "";
    if (CONTROL.contains(keyword) || connection.hasFailed()) {
      control(statement, replies);
    } else if (connection.inTransaction()) {
      consuming("", statement, keyword, "", replies);
    } else {
      autocommit(statement, keyword, replies);
    }
  }

  /// Tailrace's own SQL, which consumes nothing and waits for no stream.
  public List<List<@Nullable String>> rows(String sql) {
    return connection.rows(sql);
  }

  /// The same, with each row of one query as a JSON object.
  public List<JsonNode> documents(String query) {
    return rows("SELECT pg_catalog.to_json(r) FROM (" + query + ") r").stream()
        .map(row -> JsonText.parse(requireNonNull(row.getFirst())))
        .toList();
  }

  public boolean inTransaction() {
    return connection.inTransaction();
  }

  /// Makes it as good as new.
  public void reset() {
    if (inTransaction()) {
      connection.run("ROLLBACK");
    }
    connection.run("DISCARD ALL");
    connection.run(EXTEND_PATH);
    connection.watchClient();
  }

  @Override
  public void close() {
    connection.close();
    onClose.accept(this);
  }

  private void control(String statement, Replies replies) {
    boolean was = inTransaction();
    connection.run(statement, replies);
    if (inTransaction() && (!was || CHAIN.matcher(statement).matches())) {
      connection.run(catchUp());
    }
    if (MOVES_PATH.matcher(statement).matches()) {
      connection.run(EXTEND_PATH);
    }
  }

  private void autocommit(String statement, String keyword, Replies replies) {
    try {
      consuming("BEGIN;" + catchUp(), statement, keyword, "COMMIT", replies);
    } catch (SqlError e) {
      if (inTransaction()) {
        connection.run("ROLLBACK");
      }
      if (!NEEDS_NO_BLOCK.contains(e.error().state())) {
        throw e;
      }
      connection.run("SET tailrace.statement = bare");
      try {
        connection.run(statement, replies);
      } catch (SqlError again) {
        connection.run("RESET tailrace.statement");
        throw again;
      }
      connection.run("RESET tailrace.statement");
    }
  }

  /// The statement's tag is passed on only once it has consumed, and committed if it is to.
  private void consuming(
      String before, String statement, String keyword, String after, Replies replies) {
    var outcome = new Outcome(replies);
    connection.run(before + "SELECT tailrace.begin_statement(" + DML.contains(keyword) + ")");
    connection.run(statement, outcome);
    String end =
        (outcome.kind() instanceof String kind
                ? "SELECT tailrace.end_statement('" + kind + "');"
                : "")
            + after;
    if (!end.isEmpty()) {
      connection.run(
          end,
          new Replies() {
            @Override
            public void notice(String message) {
              replies.notice(message);
            }
          });
    }
    replies.done(outcome.tag);
  }

  private String catchUp() {
    Map<SourceFeeds.Freshness, String> sources = feeds.catchUp();
    return "SET LOCAL tailrace.behind = %s; SET LOCAL tailrace.held = %s;"
        .formatted(
            Sql.literal(sources.getOrDefault(SourceFeeds.Freshness.BEHIND, "")),
            Sql.literal(sources.getOrDefault(SourceFeeds.Freshness.HELD, "")));
  }

  private static final class Outcome implements Replies {
    private final Replies next;
    private boolean hasColumns;
    private String tag = "";

    Outcome(Replies next) {
      this.next = next;
    }

    @Override
    public void columns(List<Field> fields) {
      hasColumns = true;
      next.columns(fields);
    }

    @Override
    public void row(List<@Nullable String> values) {
      next.row(values);
    }

    @Override
    public void done(String completed) {
      tag = completed;
    }

    @Override
    public void notice(String message) {
      next.notice(message);
    }

    /// For `tailrace.end_statement`, or null if it consumes nothing. CREATE TABLE AS is a SELECT
    /// with no columns, and so is COPY to a file a COPY.
    @Nullable String kind() {
      String command = tag.split(" ", 2)[0];
      return switch (command) {
        case "SELECT", "COPY" -> hasColumns ? "maybe" : "dml";
        case "CALL", "DO", "FETCH" -> "maybe";
        case "EXPLAIN" -> "explain";
        default -> DML.contains(command) ? "dml" : null;
      };
    }
  }
}
