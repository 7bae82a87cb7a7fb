package dev.tailrace.diff;

import dev.tailrace.group.Registry;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.postgres.PostgresDatabaseUrl;
import io.vertx.mutiny.core.Vertx;

/// Decides where a job's tables are, and under which login.
final class DiffJobSides {
  /// The same for every way to one running database, and for no copy of it.
  private static final String IDENTITY =
      "SELECT extract(epoch FROM pg_postmaster_start_time()) || ' ' || oid FROM pg_database WHERE datname = current_database()";

  private final Vertx vertx;
  private final Registry registry;
  private final DatabaseUrl home;

  /// @param sqlLogin the home database, under the login that users' SQL runs as
  DiffJobSides(Vertx vertx, Registry registry, PostgresUrl sqlLogin) {
    this.vertx = vertx;
    this.registry = registry;
    this.home = new PostgresDatabaseUrl(sqlLogin);
  }

  /// A source may be the home database under any name and with a greater login, which is then not
  /// used.
  Side.Table resolve(DiffJobRequest.Table table) {
    DatabaseUrl database =
        table.source() == null ? home : table.source().database(registry.credentials());
    return new Side.Table(
        table.source() != null && isHome(database) ? home : database, table.name());
  }

  private boolean isHome(DatabaseUrl database) {
    if (!(database instanceof PostgresDatabaseUrl(PostgresUrl url))) {
      return false;
    }
    try (var source = new Database(vertx, url, "Cannot compare in")) {
      // Asked before and after, so that a restart in between cannot make the home look like
      // another.
      String before = identity(registry.home().database());
      String found = identity(source);
      return found.equals(before) || found.equals(identity(registry.home().database()));
    }
  }

  private static String identity(Database database) {
    return database.sql().row(IDENTITY).getString(0);
  }
}
