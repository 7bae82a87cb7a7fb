package dev.tailrace.source.relay;

import dev.tailrace.change.Failure;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Cursor;
import io.vertx.mutiny.sqlclient.PreparedStatement;
import io.vertx.mutiny.sqlclient.Row;
import io.vertx.mutiny.sqlclient.SqlConnection;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// One connection of a Vert.x SQL client, for virtual threads. It is opened on demand, and again
/// after any error. Every error is a [Failure].
public final class Line implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final String subject;
  private final Supplier<Uni<SqlConnection>> opening;
  private final BiFunction<Line, Throwable, Failure> explain;
  private volatile @Nullable SqlConnection connection;

  /// @param subject how an error starts, such as "Cannot capture from db:3306/shop"
  /// @param opening gives a connection whose session is set up
  public Line(
      String subject,
      Supplier<Uni<SqlConnection>> opening,
      BiFunction<Line, Throwable, Failure> explain) {
    this.subject = subject;
    this.opening = opening;
    this.explain = explain;
  }

  public synchronized List<Row> rows(String sql) {
    return await(
            connection()
                .query(sql)
                .execute()
                .ifNoItem()
                .after(TIMEOUT)
                .failWith(() -> passing("no answer within " + TIMEOUT.toSeconds() + " s")))
        .stream()
        .toList();
  }

  public Row row(String sql) {
    return rows(sql).getFirst();
  }

  /// Prepares one query, which may take any time, and whose rows are fetched as they are asked for.
  public Pages pages(String sql) {
    return new Pages(await(connection().prepare(sql)));
  }

  public final class Pages {
    private final PreparedStatement statement;
    private final Cursor cursor;
    private boolean ended;

    private Pages(PreparedStatement statement) {
      this.statement = statement;
      this.cursor = statement.cursor();
    }

    /// Empty at the end.
    public List<Row> next(int rows) {
      if (ended) {
        return List.of();
      }
      List<Row> page = await(cursor.read(rows)).stream().toList();
      ended = !cursor.hasMore();
      if (ended) {
        await(cursor.close().chain(statement::close));
      }
      return page;
    }
  }

  public Failure invalid(String cause, String mend) {
    return Failure.invalid(subject + ": " + cause + ".\n" + mend);
  }

  public Failure passing(String cause) {
    return Failure.passing(subject + ": " + cause + ".");
  }

  public Failure gap(String cause) {
    return Failure.gap(subject + ": " + cause + ".");
  }

  public Failure explain(Throwable error) {
    return error instanceof Failure known ? known : explain.apply(this, error);
  }

  @Override
  public void close() {
    if (connection instanceof SqlConnection open) {
      connection = null;
      open.closeAndForget();
    }
  }

  private synchronized SqlConnection connection() {
    if (connection instanceof SqlConnection open) {
      return open;
    }
    Uni<SqlConnection> coming = opening.get().memoize().indefinitely();
    try {
      SqlConnection opened =
          await(coming.ifNoItem().after(TIMEOUT).failWith(() -> passing("the login timed out")));
      connection = opened;
      return opened.exceptionHandler(_ -> {});
    } catch (RuntimeException e) {
      // It may still arrive, with nobody left to close it.
      coming.subscribe().with(SqlConnection::closeAndForget, _ -> {});
      throw e;
    }
  }

  private <T> T await(Uni<T> reply) {
    try {
      return reply.onFailure().transform(this::explain).await().indefinitely();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }
}
