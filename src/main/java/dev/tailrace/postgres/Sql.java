package dev.tailrace.postgres;

import dev.tailrace.change.Failure;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Row;
import io.vertx.mutiny.sqlclient.SqlClient;
import io.vertx.mutiny.sqlclient.Tuple;
import io.vertx.pgclient.PgException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Runs statements through a Vert.x client. The methods that return no `Uni` wait for the reply,
/// and are for virtual threads. Every error is a [Failure].
public final class Sql {

  /// A server that is silent for this long counts as unreachable.
  static final Duration TIMEOUT = Duration.ofSeconds(30);

  /// Gives work the client to run on.
  interface Access {
    <T> Uni<T> with(Function<SqlClient, Uni<T>> work);
  }

  private final Access access;
  private final PostgresErrors errors;

  Sql(Access access, PostgresErrors errors) {
    this.access = access;
    this.errors = errors;
  }

  static Sql on(Supplier<SqlClient> client, PostgresErrors errors) {
    return new Sql(
        new Access() {
          @Override
          public <T> Uni<T> with(Function<SqlClient, Uni<T>> work) {
            return work.apply(client.get());
          }
        },
        errors);
  }

  /// A text as a statement holds it, whatever `standard_conforming_strings` is.
  public static String literal(@Nullable String text) {
    if (text == null) {
      return "NULL";
    }
    if (text.indexOf(0) >= 0) {
      throw Failure.invalid("PostgreSQL cannot store the character U+0000.");
    }
    return (text.contains("\\")
            ? "E'" + text.replace("\\", "\\\\").replace("'", "''")
            : "'" + text.replace("'", "''"))
        + "'";
  }

  /// Runs a statement for as long as it takes.
  public <T> Uni<List<T>> later(String sql, Function<Row, T> mapper, @Nullable Object... values) {
    return access
        .with(client -> client.preparedQuery(sql).execute(Tuple.from(Arrays.asList(values))))
        .onFailure()
        .transform(errors::explain)
        .map(rows -> rows.stream().map(mapper).toList());
  }

  public <T> List<T> list(String sql, Function<Row, T> mapper, @Nullable Object... values) {
    return errors.await(later(sql, mapper, values));
  }

  public <T> Optional<T> find(String sql, Function<Row, T> mapper, @Nullable Object... values) {
    return list(sql, mapper, values).stream().findFirst();
  }

  public Row row(String sql, @Nullable Object... values) {
    return list(sql, row -> row, values).getFirst();
  }

  public void execute(String sql, @Nullable Object... values) {
    list(sql, row -> row, values);
  }

  /// Runs one query, and returns what the server finds wrong with its text or its values, if
  /// anything.
  public Optional<String> mistakeIn(String sql) {
    return errors.await(
        access
            .with(client -> client.preparedQuery(sql).execute())
            .map(_ -> Optional.<String>empty())
            .onFailure(error ->
                !(error instanceof PgException reply)
                    || reply.getSqlState().matches("(0A|22|42).*"))
            .recoverWithItem(error ->
                Optional.of(
                    error instanceof PgException reply
                        ? reply.getErrorMessage()
                        : Failure.causeOf(error))));
  }

  /// Runs several statements, which PostgreSQL treats as one transaction.
  public void script(String sql) {
    errors.await(access.with(client -> client.query(sql).execute()));
  }

  /// Runs a script, and says whether it ran, or lost a race with another session's locks or DDL.
  public boolean tryScript(String sql) {
    return errors.await(
        access
            .with(client -> client.query(sql).execute())
            .replaceWith(true)
            .onFailure(PostgresErrors::isConflict)
            .recoverWithItem(false));
  }
}
