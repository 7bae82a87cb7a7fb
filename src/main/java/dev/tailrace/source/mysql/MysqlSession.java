package dev.tailrace.source.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.network.AuthenticationException;
import com.github.shyiko.mysql.binlog.network.ServerException;
import dev.tailrace.change.Failure;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.ServerUrl;
import io.vertx.mutiny.core.Vertx;
import io.vertx.mutiny.mysqlclient.MySQLConnection;
import io.vertx.mutiny.sqlclient.SqlConnection;
import io.vertx.mysqlclient.MySQLConnectOptions;
import io.vertx.mysqlclient.MySQLException;
import io.vertx.mysqlclient.SslMode;
import java.util.HexFormat;
import java.util.UUID;
import javax.net.ssl.SSLException;

/// Tailrace's connections for queries, and their errors.
final class MysqlSession {
  /// These win over the server's and the user's own. The lock's name tells whose connection it is.
  private static final String SET_UP =
      """
      SET NAMES utf8mb4, time_zone = '+00:00', sql_mode = '', sql_select_limit = 18446744073709551615, sql_big_selects = 1,
        wait_timeout = 28800, net_write_timeout = 3600, autocommit = 1, sql_quote_show_create = 1;
      SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ;
      DO GET_LOCK(concat('%s ', connection_id()), 0)
      """
          .formatted(Sessions.OWN);

  private static final int LOG_UNREADABLE = 1236;

  private MysqlSession() {}

  static Line line(Vertx vertx, ServerUrl url, String purpose) {
    return new Line(
        purpose + " " + url,
        () -> {
          MySQLConnectOptions options =
              url.fill(new MySQLConnectOptions())
                  .setSslMode(
                      switch (url.tls()) {
                        case DISABLE -> SslMode.DISABLED;
                        case PREFER -> SslMode.PREFERRED;
                        case REQUIRE -> SslMode.REQUIRED;
                        case VERIFY_CA -> SslMode.VERIFY_CA;
                        case VERIFY_FULL -> SslMode.VERIFY_IDENTITY;
                      });
          return MySQLConnection.connect(vertx, options)
              .call(opened ->
                  opened.query(SET_UP).execute().onFailure().invoke(opened::closeAndForget))
              .map(SqlConnection.class::cast);
        },
        MysqlSession::explain);
  }

  /// Ends another replica's queries. Its reading of the log ends when the next reader of that name
  /// starts.
  static void end(Line line, UUID replica) {
    line.rows(
            "SELECT id FROM information_schema.processlist WHERE is_used_lock(concat('%s ', id)) IS NOT NULL"
                .formatted(replica))
        .forEach(row -> line.rows("KILL " + row.getValue(0)));
  }

  static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  /// Whatever `sql_mode` says of backslashes.
  static String literal(String text) {
    return "_utf8mb4 x'" + HexFormat.of().formatHex(text.getBytes(UTF_8)) + "'";
  }

  /// By [error number](https://mariadb.com/docs/server/reference/error-codes).
  private static Failure explain(Line line, Throwable error) {
    String cause =
        Failure.causeOf(error).replaceFirst("(?s)^\\{errorMessage=(.*), errorCode=.*", "$1");
    int code =
        switch (error) {
          case MySQLException reply -> reply.getErrorCode();
          case ServerException reply -> reply.getErrorCode();
          default -> 0;
        };
    if (error instanceof SSLException || (code == 0 && cause.contains("SSL"))) {
      return line.invalid(
          "TLS failed: " + cause,
          "Check the URL's sslmode and sslrootcert, and the server's certificate.");
    }
    return switch (code) {
      case 1045, 1698 ->
          line.invalid(
              cause, "Correct the user or the password, and check that it has REPLICATION SLAVE.");
      case 1044, 1142, 1143, 1227 ->
          line.invalid(
              cause,
              "Run GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO that user, and grant any other right that is named.");
      case 1049 -> line.invalid(cause, "Create the database, or correct its name in the URL.");
      case 1052, 1054, 1064, 1111, 1146, 1241, 1242, 1267, 1305, 1356, 1792 ->
          line.invalid(cause, "Correct the condition or the view.");
      case LOG_UNREADABLE ->
          cause.contains("same server_")
              ? line.passing(cause)
              : line.gap("its binlog cannot be read on from the checkpoint (" + cause + ")");
      case 0 ->
          error instanceof AuthenticationException
              ? line.invalid(cause, "Give the user mysql_native_password or caching_sha2_password.")
              : Failure.passing(
                  line.passing(cause).getMessage()
                      + "\nCheck that the server is up at that address.");
      default -> line.passing(cause);
    };
  }
}
