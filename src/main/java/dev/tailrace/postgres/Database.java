package dev.tailrace.postgres;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.core.Vertx;
import io.vertx.mutiny.pgclient.PgBuilder;
import io.vertx.mutiny.pgclient.PgConnection;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.SqlClient;
import io.vertx.mutiny.sqlclient.SqlConnection;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.sqlclient.PoolOptions;
import io.vertx.sqlclient.SqlConnectOptions;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;

/// One PostgreSQL database, with a small pool of connections that are opened on demand.
public final class Database implements AutoCloseable {

  /// A smart shutdown refuses new connections and waits for the open ones, so none stays for long.
  public static final Duration CONNECTION_LIFETIME = Duration.ofSeconds(30);

  private static final int POOL_SIZE = 4;

  private final Vertx vertx;
  private final PostgresUrl url;
  private final PostgresErrors errors;
  private final Hosts hosts;
  private volatile Pool pool;

  /// @param purpose how an error starts, such as "Cannot capture from"
  public Database(Vertx vertx, PostgresUrl url, String purpose) {
    this.vertx = vertx;
    this.url = url;
    this.hosts = new Hosts(vertx, url);
    this.errors = new PostgresErrors(url, purpose, this::renewPool);
    this.pool = newPool();
  }

  public PostgresUrl url() {
    return url;
  }

  public PostgresErrors errors() {
    return errors;
  }

  public Sql sql() {
    return Sql.on(() -> pool, errors);
  }

  /// Runs each statement in a transaction that starts with another, which may refuse it.
  public Sql guardedBy(String guard) {
    return new Sql(
        new Sql.Access() {
          @Override
          public <T> Uni<T> with(Function<SqlClient, Uni<T>> work) {
            return pool.withTransaction(connection ->
                Hosts.hush(connection).query(guard).execute().chain(() -> work.apply(connection)));
          }
        },
        errors);
  }

  /// A pooler that is told to ignore the settings of a login says nothing, so this looks for one.
  public void requireDirect() {
    if (!sql().row("SELECT current_setting('search_path') = 'pg_catalog'").getBoolean(0)) {
      throw errors.behindPooler("the session has lost its settings");
    }
  }

  public void inTransaction(Consumer<Sql> work) {
    SqlConnection connection = Hosts.hush(errors.await(pool.getConnection()));
    try {
      var transaction = errors.await(connection.begin());
      work.accept(Sql.on(() -> connection, errors));
      errors.await(transaction.commit());
    } finally {
      connection.closeAndForget();
    }
  }

  /// Opens a connection outside the pool, with more session settings. The caller closes it.
  public PgConnection connect(Map<String, String> settings) {
    PgConnectOptions options = errors.await(hosts.primary());
    settings.forEach(options::addProperty);
    return open(options);
  }

  /// Opens a connection that has the role's own session settings.
  PgConnection connectAsRole() {
    PgConnectOptions options = errors.await(hosts.primary());
    options
        .getProperties()
        .keySet()
        .retainAll(Set.of("application_name", "client_encoding", "idle_session_timeout"));
    return open(options);
  }

  private PgConnection open(PgConnectOptions options) {
    Uni<PgConnection> opening = hosts.connect(options).memoize().indefinitely();
    try {
      return errors.await(opening);
    } catch (RuntimeException e) {
      // After an interrupt it may still arrive, with nobody left to close it.
      opening.subscribe().with(PgConnection::closeAndForget, _ -> {});
      throw e;
    }
  }

  @Override
  public void close() {
    // Waiting keeps the event loops from being shut down under the closing connections.
    pool.close()
        .ifNoItem()
        .after(Duration.ofSeconds(1))
        .fail()
        .onFailure()
        .recoverWithNull()
        .await()
        .indefinitely();
  }

  private Pool newPool() {
    // Replies have a time-out of their own, and Vert.x's logs a stack trace after a failed connect.
    var limits =
        new PoolOptions()
            .setMaxSize(POOL_SIZE)
            .setConnectionTimeout(0)
            .setMaxLifetime((int) CONNECTION_LIFETIME.toSeconds())
            .setMaxLifetimeUnit(TimeUnit.SECONDS);
    // A commit that a crash could undo is no checkpoint, whatever the role's own setting is.
    Uni<SqlConnectOptions> options =
        hosts.primary().map(host -> host.addProperty("synchronous_commit", "on"));
    return PgBuilder.pool().with(limits).connectingTo(() -> options).using(vertx).build();
  }

  /// A connection that never answers would keep its place in the pool for ever. The old pool is
  /// left to the statements that it is running for as long as they may take.
  private synchronized void renewPool() {
    Pool old = pool;
    pool = newPool();
    vertx.setTimer(Sql.TIMEOUT.toMillis(), _ -> old.closeAndForget());
  }
}
