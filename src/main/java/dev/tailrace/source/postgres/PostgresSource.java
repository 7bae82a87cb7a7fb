package dev.tailrace.source.postgres;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresErrors;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.source.Source;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableRegistry;
import io.vertx.mutiny.core.Vertx;
import io.vertx.mutiny.sqlclient.Row;
import java.net.URI;
import java.util.List;

public final class PostgresSource implements Source {

  private final Database database;

  public PostgresSource(Vertx vertx, PostgresUrl url) {
    this.database = new Database(vertx, url, "Cannot capture from");
  }

  @Override
  public URI address() {
    return new PostgresDatabaseUrl(database.url()).address();
  }

  @Override
  public void checkServer() {
    checks().forEach(Runnable::run);
  }

  @Override
  public List<Finding> examine() {
    return checks().stream().flatMap(check -> Finding.of(check).stream()).toList();
  }

  private List<Runnable> checks() {
    PostgresErrors errors = database.errors();
    database.requireDirect();
    Platform platform = Platform.of(database);
    Row server =
        database
            .sql()
            .row(
                "SELECT current_setting('wal_level'), pg_is_in_recovery(), current_setting('max_wal_senders')::int");
    return List.of(
        () ->
            require(
                server.getString(0).equals("logical"),
                errors.invalid(
                    "wal_level is \"" + server.getString(0) + "\"",
                    platform.enableLogicalDecoding())),
        () ->
            require(
                !server.getBoolean(1),
                errors.passing("the server is a standby, and Tailrace reads only from a primary")),
        () ->
            require(
                server.getInteger(2) > 0,
                errors.invalid(
                    "max_wal_senders is 0", platform.setAndRestart("max_wal_senders", "10"))),
        () -> SynchronousStandbys.requireNotListed(database));
  }

  private static void require(boolean condition, Failure otherwise) {
    if (!condition) {
      throw otherwise;
    }
  }

  @Override
  public SourceLog log(String name, TableRegistry registry) {
    return BorrowedSlot.ofLog(name)
        .<SourceLog>map(names -> new BorrowedLog(database, names, registry))
        .orElseGet(() -> new PostgresLog(database, name, registry));
  }

  @Override
  public void close() {
    database.close();
  }
}
