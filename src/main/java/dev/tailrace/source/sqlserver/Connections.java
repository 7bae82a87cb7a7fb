package dev.tailrace.source.sqlserver;

import dev.tailrace.change.Failure;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.ServerUrl;
import io.smallrye.mutiny.Uni;
import io.vertx.mssqlclient.MSSQLConnectOptions;
import io.vertx.mssqlclient.MSSQLException;
import io.vertx.mutiny.core.Vertx;
import io.vertx.mutiny.mssqlclient.MSSQLConnection;
import io.vertx.mutiny.sqlclient.SqlConnection;

/// Connects to SQL Server, and says what its errors mean.
final class Connections {
  static final String ALLOW_SNAPSHOTS =
      "Run ALTER DATABASE CURRENT SET ALLOW_SNAPSHOT_ISOLATION ON;";
  static final String GRANT =
      "Add the user to the role db_datareader, and grant it VIEW DATABASE STATE and VIEW DEFINITION.";

  /// Large values come whole, and in a deadlock it is never the application that gives way.
  private static final String SESSION = "SET TEXTSIZE 2147483647; SET DEADLOCK_PRIORITY LOW";

  /// The client has no code for this.
  private static final String NO_TLS = "the server does not support it";

  /// Errors of these severities are the statement's own. Higher ones are the server's.
  private static final int WORST_OF_STATEMENT = 16;

  private Connections() {}

  static Line line(Vertx vertx, ServerUrl url, String verb) {
    return new Line(verb + " " + url, () -> open(vertx, url), Connections::explain);
  }

  static Failure explain(Line line, Throwable error) {
    if (!(error instanceof MSSQLException refusal)) {
      return line.passing(Failure.causeOf(error));
    }
    String cause = refusal.errorMessage().strip().replaceFirst("\\.$", "");
    return switch (refusal.getErrorCode()) {
      case 18456 -> line.invalid(cause, "Correct the URL's user and password.");
      case 4060 ->
          line.invalid(cause, "Correct the URL's database, or create a user in it for the login.");
      case 229, 230, 262, 297, 300 -> line.invalid(cause, GRANT);
      case 3952 -> line.invalid("the database does not allow snapshot isolation", ALLOW_SNAPSHOTS);
      // A deadlock, a lock's timeout, a database that is starting, DDL during a snapshot, a
      // shutdown.
      case 1205, 1222, 921, 922, 927, 3956, 3961, 6005 -> line.passing(cause);
      // Azure SQL is busy, or is moving the database.
      case 10928, 10929, 40197, 40501, 40613, 49918 -> line.passing(cause);
      default ->
          refusal.severity() > WORST_OF_STATEMENT
              ? line.passing(cause)
              : line.invalid(
                  cause,
                  "Look up SQL Server's error "
                      + refusal.getErrorCode()
                      + ", and check any condition that was given.");
    };
  }

  private static Uni<SqlConnection> open(Vertx vertx, ServerUrl url) {
    return connect(vertx, url, url.tls() != ServerUrl.Tls.DISABLE)
        .onFailure(
            error -> url.tls() == ServerUrl.Tls.PREFER && Failure.causeOf(error).endsWith(NO_TLS))
        .recoverWithUni(() -> connect(vertx, url, false))
        .call(connection ->
            connection.query(SESSION).execute().onFailure().invoke(connection::closeAndForget));
  }

  private static Uni<SqlConnection> connect(Vertx vertx, ServerUrl url, boolean tls) {
    return MSSQLConnection.connect(vertx, url.fill(new MSSQLConnectOptions()).setSsl(tls))
        .map(SqlConnection.class::cast);
  }
}
