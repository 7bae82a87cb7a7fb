package dev.tailrace.statement;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Failure;
import dev.tailrace.postgres.Replies;
import dev.tailrace.postgres.Sql;
import dev.tailrace.service.Instance;
import dev.tailrace.stream.SqlSession;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Runs scripts in one session, so a transaction may span them. It is for one virtual thread.
public final class Interpreter {
  private static final Pattern ROLLS_BACK = Pattern.compile("(?i)ROLLBACK|ABORT");

  private final Instance instance;
  private final SqlSession session;
  private final TypeNames types;
  private final Results results;

  /// The caller closes the session.
  public Interpreter(Instance instance, SqlSession session, TypeNames types, Results results) {
    this.instance = instance;
    this.session = session;
    this.types = types;
    this.results = results;
  }

  /// Runs statements up to the first error that nothing catches, and leaves any transaction open.
  public Optional<ScriptError> run(String script) {
    try {
      if (script.indexOf('\0') >= 0) {
        throw new SyntaxError(
            "Expected UTF-8 text, without the character U+0000.", script.indexOf('\0'), false);
      }
      var parser = new Parser(new Cursor(script));
      while (parser.hasNext()) {
        run(parser.next(), "");
      }
      return Optional.empty();
    } catch (SyntaxError e) {
      return Optional.of(ScriptError.at(script, e.offset, SyntaxError.STATE, e.getMessage()));
    } catch (SqlStateFailure e) {
      return Optional.of(ScriptError.at(script, e.offset, e.state, e.getMessage()));
    }
  }

  /// The same for a script that is all there is, which has to end the transactions that it begins.
  public Optional<ScriptError> runWhole(String script) {
    Optional<ScriptError> error = run(script);
    if (!session.inTransaction()) {
      return error;
    }
    try {
      session.rows("ROLLBACK");
    } catch (Failure _) {
      // The connection is lost, and the transaction with it.
    }
    results.notice("The open transaction is rolled back.");
    return error.or(() ->
        Optional.of(
            ScriptError.at(
                script,
                script.stripTrailing().length(),
                "25001",
                "The script ends inside a transaction. Expected COMMIT or ROLLBACK.")));
  }

  /// Whether the session has ended, so that no more can run. An empty query runs even in an aborted
  /// transaction.
  public boolean isLost() {
    try {
      session.rows("");
      return false;
    } catch (Failure _) {
      return true;
    }
  }

  /// @param caught what `ERROR_MESSAGE()` gives
  private void run(Statement.Placed placed, String caught) {
    try {
      switch (placed.statement()) {
        case Statement.Native(String text) -> query(text);
        case Statement.Command command -> new Commands(instance, session, results).run(command);
        case Statement.Call call when call.procedure() == Procedure.SP_HELP_CHANGE_FEED_TABLE ->
            query(Procedures.help(call.arguments()));
        case Statement.Call call -> new Commands(instance, session, results).call(call);
        case Statement.Show(Statement.Subject subject, String pattern) ->
            query(
                "SELECT * FROM tailrace.%s_list WHERE name ILIKE %s ORDER BY schema_name, name"
                    .formatted(subject.name().toLowerCase(Locale.ROOT), Sql.literal(pattern)));
        case Statement.Describe(Statement.Subject subject, String name) ->
            describe(
                switch (subject) {
                  case STREAM -> instance.streams().get(session, name);
                  case TASK -> instance.tasks().get(session, name);
                });
        case Statement.Print(List<Optional<String>> parts) ->
            results.notice(
                parts.stream().map(part -> part.orElse(caught)).collect(Collectors.joining()));
        case Statement.Use(String database) -> use(database);
        case Statement.Ignored(String tag) -> results.tag(tag);
        case Statement.Try(List<Statement.Placed> body, List<Statement.Placed> handler) -> {
          try {
            body.forEach(statement -> run(statement, caught));
          } catch (SqlStateFailure e) {
            if (isLost()) {
              throw e;
            }
            handler.forEach(statement -> run(statement, e.getMessage()));
          }
        }
      }
    } catch (UncheckedIOException e) {
      throw e; // The client has gone, which no CATCH may ignore.
    } catch (RuntimeException e) {
      throw SqlStateFailure.of(e, placed);
    }
  }

  private void query(String text) {
    var completed = new AtomicReference<>("");
    session.execute(
        text,
        new Replies() {
          @Override
          public void columns(List<Replies.Field> fields) {
            results.columns(
                fields.stream()
                    .map(field ->
                        new Results.Heading(
                            field.name(), types.of(field.type(), instance.sessions())))
                    .toList());
          }

          @Override
          public void row(List<@Nullable String> values) {
            results.row(values);
          }

          @Override
          public void done(String tag) {
            completed.set(tag);
          }

          @Override
          public void notice(String message) {
            results.notice(message);
          }
        });
    String tag = requireNonNull(completed.get());
    // PostgreSQL answers the COMMIT of an aborted transaction with this tag, and with no error.
    if (tag.equals("ROLLBACK") && !ROLLS_BACK.matcher(text).lookingAt()) {
      throw new SqlStateFailure(
          "25P02",
          "Nothing is committed: an earlier error aborted the transaction, which is now rolled back.\nAfter an error, ROLLBACK, or ROLLBACK TO a savepoint.");
    }
    results.tag(tag);
  }

  private void describe(JsonNode row) {
    var columns = new ArrayList<Results.Heading>();
    var values = new ArrayList<@Nullable String>();
    row.forEachEntry((name, value) -> {
      columns.add(
          new Results.Heading(
              name,
              value.isBoolean()
                  ? "boolean"
                  : value.isIntegralNumber()
                      ? "bigint"
                      : value.isContainerNode() ? "json" : "text"));
      values.add(
          value.isBoolean()
              ? value.asText().substring(0, 1)
              : value.isContainerNode() ? value.toString() : value.asText(null));
    });
    results.columns(columns);
    results.row(values);
    results.tag("SELECT 1");
  }

  private void use(String database) {
    String home = session.rows("SELECT current_database()").getFirst().getFirst();
    if (!database.equalsIgnoreCase(home)) {
      throw new SqlStateFailure(
          "3D000",
          "Statements run in the home database, %s, and in no other.\nName that one, or take USE out."
              .formatted(home));
    }
    results.tag("USE");
  }
}
