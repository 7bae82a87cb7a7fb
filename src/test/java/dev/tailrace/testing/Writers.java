package dev.tailrace.testing;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/// Writers whose transactions on the table `accounts` interleave: they insert, update, change keys,
/// delete and roll back, and reconnect when the server goes away.
public final class Writers implements AutoCloseable {

  public static final String TABLE =
      "CREATE TABLE accounts (id bigint PRIMARY KEY, balance int, note text)";

  private static final int WRITERS = 3;
  private static final int KEYS = 300;

  private final ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
  private final AtomicLong commits = new AtomicLong();
  private final Duration pause;
  private volatile boolean running = true;

  public Writers(TestDatabase database) {
    this(database, Duration.ofMillis(3));
  }

  /// @param pause after each statement
  public Writers(TestDatabase database, Duration pause) {
    this.pause = pause;
    IntStream.range(0, WRITERS).forEach(writer -> threads.execute(() -> write(database, writer)));
  }

  public long commits() {
    return commits.get();
  }

  @Override
  public void close() {
    running = false;
    threads.close();
  }

  private void write(TestDatabase database, int writer) {
    var random = new Random(writer);
    while (running) {
      try (Connection connection = database.connect()) {
        connection.setAutoCommit(false);
        while (running) {
          transact(connection, random, writer * 10 * KEYS);
        }
      } catch (SQLException _) {
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
  }

  private void transact(Connection connection, Random random, int firstKey) throws SQLException {
    for (int statements = 1 + random.nextInt(4); statements > 0; statements--) {
      int id = firstKey + random.nextInt(KEYS);
      TestDatabase.execute(
          connection,
          switch (random.nextInt(5)) {
            case 0, 1 ->
                "INSERT INTO accounts SELECT i, 0, md5(i::text) FROM generate_series(%d, %1$d + 9) i ON CONFLICT DO NOTHING"
                    .formatted(id);
            case 2 ->
                "UPDATE accounts SET balance = balance + 1 WHERE id BETWEEN %d AND %1$d + 19"
                    .formatted(id);
            case 3 ->
                "UPDATE accounts SET id = id + 1 WHERE id = %d AND NOT EXISTS (SELECT FROM accounts WHERE id = %1$d + 1)"
                    .formatted(id);
            default -> "DELETE FROM accounts WHERE id BETWEEN %d AND %1$d + 9".formatted(id);
          });
      // Leaves the transaction open for others to pass, and the cores free for the servers.
      LockSupport.parkNanos(pause.toNanos());
    }
    if (random.nextInt(5) == 0) {
      connection.rollback();
    } else {
      connection.commit();
      commits.incrementAndGet();
    }
  }
}
