package dev.tailrace.stream;

import dev.tailrace.change.Failure;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Scripts;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.store.Home;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.logging.Logger;

/// Opens the sessions in which users' statements and tasks run.
public final class SqlSessions implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(SqlSessions.class);

  /// They make the schemas `tailrace_sql` and `sys`, which a home that runs no SQL does without.
  private static final List<String> FRONTS =
      List.of("front/streams.sql", "front/tasks.sql", "front/sys.sql");

  private final Database asLogin;
  private final Home home;
  private final Freshening feeds;
  private final Set<SqlSession> open = ConcurrentHashMap.newKeySet();
  private boolean installed;

  /// @param asLogin the home database, under the login that statements run as
  public SqlSessions(Database asLogin, Home home, Freshening feeds) {
    this.asLogin = asLogin;
    this.home = home;
    this.feeds = feeds;
  }

  public SqlSession open() {
    install();
    var session = new SqlSession(TextConnection.openAsRole(asLogin), feeds, open::remove);
    open.add(session);
    return session;
  }

  @Override
  public void close() {
    open.forEach(SqlSession::close);
    asLogin.close();
  }

  String login() {
    return asLogin.url().user();
  }

  private synchronized void install() {
    if (installed) {
      return;
    }
    try (var connection = TextConnection.open(home.database())) {
      // Its owner could put functions there that every statement would call.
      if (!connection
          .rows(
              "SELECT FROM pg_namespace WHERE nspname = 'tailrace_sql' AND NOT pg_has_role(nspowner, (SELECT nspowner FROM pg_namespace WHERE nspname = 'tailrace'), 'MEMBER')")
          .isEmpty()) {
        throw foreignSchema();
      }
      for (String front : FRONTS) {
        try {
          connection.run(
              "SELECT pg_advisory_xact_lock(hashtext('tailrace.migrations')), set_config('tailrace.sql_login', %s, true);"
                      .formatted(Sql.literal(login()))
                  + Scripts.read(SqlSessions.class, front));
        } catch (SqlError e) {
          LOG.warnf(
              "Some of Snowflake's and SQL Server's names are missing from SQL: %s. Give the home's login CREATE on its database, and restart.",
              e.getMessage());
        }
      }
    }
    installed = true;
  }

  private Failure foreignSchema() {
    return home.database()
        .errors()
        .invalid(
            "another role owns the schema tailrace_sql",
            "Drop that schema, and Tailrace makes its own.");
  }
}
