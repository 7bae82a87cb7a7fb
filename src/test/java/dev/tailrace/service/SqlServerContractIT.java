package dev.tailrace.service;

import dev.tailrace.testing.AnyDatabase;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/// Needs a server whose Agent runs, as `sqlserver://sa:password@host:1433/master`. Each test makes
/// a database there.
@EnabledIfEnvironmentVariable(
    named = "TAILRACE_TEST_SQLSERVER",
    matches = ".+",
    disabledReason = "Left out: TAILRACE_TEST_SQLSERVER names no server.")
class SqlServerContractIT extends SourceContract {
  private record Remote(URI server, String name) implements AnyDatabase {
    @Override
    public String url() {
      return server.resolve("/" + name).toString();
    }

    @Override
    public String schema() {
      return "dbo";
    }

    @Override
    public Connection connect() throws SQLException {
      String[] login = server.getUserInfo().split(":", 2);
      return DriverManager.getConnection(
          "jdbc:sqlserver://%s:%d;databaseName=%s;trustServerCertificate=true"
              .formatted(server.getHost(), server.getPort(), name),
          login[0],
          login[1]);
    }
  }

  private final Remote master =
      new Remote(URI.create(System.getenv("TAILRACE_TEST_SQLSERVER")), "master");
  private final Remote source =
      new Remote(master.server(), "tailrace_" + Long.toHexString(System.nanoTime()));
  private int instances;

  @Override
  AnyDatabase newSource(boolean alone) {
    master.execute(
        "CREATE DATABASE " + source.name(),
        "ALTER DATABASE " + source.name() + " SET ALLOW_SNAPSHOT_ISOLATION ON");
    own(() ->
        master.execute(
            "ALTER DATABASE %s SET SINGLE_USER WITH ROLLBACK IMMEDIATE; DROP DATABASE %1$s"
                .formatted(source.name())));
    source.execute("EXEC sys.sp_cdc_enable_db");
    return source;
  }

  @Override
  void capture(String table) {
    source.execute(
        "EXEC sys.sp_cdc_enable_table 'dbo', '%s', @capture_instance = '%1$s_%d', @role_name = NULL"
            .formatted(table, ++instances));
  }

  @Override
  String numbers(int count) {
    return "(SELECT TOP "
        + count
        + " row_number() OVER (ORDER BY (SELECT 1)) AS n FROM sys.all_columns a, sys.all_columns b) numbers";
  }

  /// The server is not the test's to stop.
  @Override
  void restartServer() {
    master.execute(
        "ALTER DATABASE %s SET OFFLINE WITH ROLLBACK IMMEDIATE; ALTER DATABASE %1$s SET ONLINE"
            .formatted(source.name()));
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(() -> source.execute("EXEC sys.sp_cdc_start_job"));
  }

  @Override
  void loseLog() {
    source.execute("UPDATE accounts SET balance = 1");
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> source.number("SELECT count(*) FROM cdc.accounts_1_CT WHERE balance = 1") > 0);
    source.execute(
        "DECLARE @end binary(10) = sys.fn_cdc_get_max_lsn(); EXEC sys.sp_cdc_cleanup_change_table 'accounts_1', @end");
  }
}
