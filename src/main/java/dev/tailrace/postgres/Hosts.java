package dev.tailrace.postgres;

import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.core.Vertx;
import io.vertx.mutiny.pgclient.PgConnection;
import io.vertx.mutiny.sqlclient.SqlConnection;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.PgException;
import java.io.IOException;
import java.time.Duration;

/// Connects to the primary among a URL's hosts, anew for each connection.
final class Hosts {
  private final Vertx vertx;
  private final PostgresUrl url;
  private final TlsOffer tls;

  /// Tried first, so that connections stay with one server for as long as it is a primary.
  private volatile int last;

  Hosts(Vertx vertx, PostgresUrl url) {
    this.vertx = vertx;
    this.url = url;
    this.tls = new TlsOffer(vertx);
  }

  Uni<PgConnectOptions> primary() {
    return url.hostCount() == 1
        ? options(0).chain(tls::settle)
        : Uni.createFrom().deferred(() -> search(last, url.hostCount()));
  }

  /// The time-out covers the login too, of which Vert.x may never report the end if the server
  /// hangs up.
  Uni<PgConnection> connect(PgConnectOptions options) {
    Uni<PgConnection> opening =
        PgConnection.connect(vertx, options).invoke(Hosts::hush).memoize().indefinitely();
    // One that arrives after all has nobody left to close it.
    return opening
        .onCancellation()
        .invoke(() -> opening.subscribe().with(PgConnection::closeAndForget, _ -> {}))
        .ifNoItem()
        .after(Duration.ofMillis(options.getConnectTimeout()))
        .failWith(() -> new IOException("the login timed out"));
  }

  /// Vert.x prints an error that comes between two statements. The next one fails, and reports it.
  static SqlConnection hush(SqlConnection connection) {
    return connection.exceptionHandler(_ -> {});
  }

  private Uni<PgConnectOptions> search(int host, int left) {
    if (left == 0) {
      return Uni.createFrom()
          .failure(new IOException("none of its hosts is a primary that answers"));
    }
    return options(host).chain(options -> probe(options, host, left));
  }

  /// A token may have to be fetched, which no event loop can wait for.
  private Uni<PgConnectOptions> options(int host) {
    Uni<PgConnectOptions> options = Uni.createFrom().item(() -> url.connectOptions(host));
    return url.usesLocalSecret() ? options.runSubscriptionOn(Thread::startVirtualThread) : options;
  }

  private Uni<PgConnectOptions> probe(PgConnectOptions options, int host, int left) {
    return tls.settle(options)
        .chain(this::connect)
        .chain(connection ->
            connection
                .query("SELECT NOT pg_is_in_recovery()")
                .execute()
                .eventually(connection::closeAndForget))
        .map(rows -> rows.iterator().next().getBoolean(0))
        // A login that is turned down says more than that no primary was found.
        .onFailure(
            error -> !(error instanceof PgException reply && reply.getSqlState().startsWith("28")))
        .recoverWithItem(false)
        .chain(primary -> {
          if (!primary) {
            return search((host + 1) % url.hostCount(), left - 1);
          }
          last = host;
          return Uni.createFrom().item(options);
        });
  }
}
