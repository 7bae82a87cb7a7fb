package dev.tailrace.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/// The machine's own MariaDB, in a folder of its own and on a loopback port.
public final class MariaDbServer implements AutoCloseable {
  public static final String USER = "cdc";

  /// One of its databases, in which the service has only the rights that it needs.
  public record Schema(int port, String name) implements AnyDatabase {
    @Override
    public String url() {
      return "mysql://%s:%s@127.0.0.1:%d/%s".formatted(USER, PostgresServer.PASSWORD, port, name);
    }

    @Override
    public String schema() {
      return name;
    }

    @Override
    public Connection connect() throws SQLException {
      return DriverManager.getConnection(
          "jdbc:mariadb://127.0.0.1:%d/%s?allowMultiQueries=true".formatted(port, name),
          "root",
          "");
    }
  }

  private final Path folder = Machine.folder("mariadb");
  private final int port = Machine.freePort();
  private final AtomicInteger databases = new AtomicInteger();
  private final List<String> options;
  private Process process;

  public MariaDbServer(String... settings) {
    assumeTrue(
        Machine.program("mariadbd").isPresent(),
        "Left out: these tests need MariaDB's server, mariadbd.");
    options =
        Stream.concat(
                Stream.of(
                    "--no-defaults",
                    "--datadir=" + folder.resolve("data"),
                    "--tmpdir=" + folder,
                    "--user=" + System.getProperty("user.name"),
                    "--innodb-log-file-size=32M",
                    "--innodb-flush-log-at-trx-commit=2"),
                Stream.of(settings))
            .toList();
    Machine.run(
        command(
            "mariadb-install-db", "--auth-root-authentication-method=normal", "--skip-test-db"));
    start();
    database("mysql")
        .execute(
            "CREATE USER %s@'127.0.0.1' IDENTIFIED BY '%s'"
                .formatted(USER, PostgresServer.PASSWORD),
            "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO %s@'127.0.0.1'"
                .formatted(USER));
  }

  public Schema newDatabase() {
    String name = "shop" + databases.incrementAndGet();
    database("mysql").execute("CREATE DATABASE " + name + " CHARACTER SET utf8mb4");
    return database(name);
  }

  public Schema database(String name) {
    return new Schema(port, name);
  }

  public void start() {
    Path log = folder.resolve("server.log");
    process =
        Machine.start(
            new ProcessBuilder(
                    command(
                        "mariadbd",
                        "--port=" + port,
                        "--bind-address=127.0.0.1",
                        "--socket=" + folder.resolve("socket"),
                        "--skip-name-resolve",
                        "--log-bin=binlog",
                        "--server-id=1",
                        "--binlog-format=ROW",
                        "--binlog-row-metadata=FULL",
                        "--max-allowed-packet=64M"))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile())));
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(50))
        .failFast(() -> {
          if (!process.isAlive()) {
            throw new AssertionError(Machine.read(log));
          }
        })
        .ignoreExceptions()
        .until(() -> database("mysql").number("SELECT 1") == 1);
  }

  public void stop() {
    process.destroy();
    process.onExit().join();
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    Machine.delete(folder);
  }

  private List<String> command(String program, String... more) {
    return Stream.of(
            List.of(Machine.program(program).orElseThrow().toString()), options, List.of(more))
        .flatMap(List::stream)
        .toList();
  }
}
