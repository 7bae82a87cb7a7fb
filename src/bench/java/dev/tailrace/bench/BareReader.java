package dev.tailrace.bench;

import dev.tailrace.testing.Machine;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import org.postgresql.PGConnection;

/// Reads a database's log and discards it: what any capture from the log costs at the least.
final class BareReader implements AutoCloseable {
  private final Thread thread;
  private volatile boolean closed;

  BareReader(TestDatabase database) {
    database.execute(
        "CREATE PUBLICATION bare FOR ALL TABLES",
        "SELECT pg_create_logical_replication_slot('bare', 'pgoutput')");
    thread = Thread.ofPlatform().start(() -> read(database));
  }

  @Override
  public void close() {
    closed = true;
    Machine.unchecked(() -> thread.join(Duration.ofSeconds(10)));
  }

  private void read(TestDatabase database) {
    String url =
        "jdbc:postgresql://127.0.0.1:%d/%s?replication=database&assumeMinServerVersion=10&preferQueryMode=simple"
            .formatted(database.port(), database.name());
    try (Connection connection =
        DriverManager.getConnection(url, PostgresServer.USER, PostgresServer.PASSWORD)) {
      var log =
          connection
              .unwrap(PGConnection.class)
              .getReplicationAPI()
              .replicationStream()
              .logical()
              .withSlotName("bare")
              .withSlotOption("proto_version", 1)
              .withSlotOption("publication_names", "bare")
              .start();
      while (!closed) {
        if (log.readPending() == null) {
          LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
