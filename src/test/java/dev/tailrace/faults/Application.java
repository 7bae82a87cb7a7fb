package dev.tailrace.faults;

import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/// The source's users. A trigger writes each of their changes to `history` in the same transaction,
/// which gives the checker a record that owes nothing to the log.
public final class Application implements AutoCloseable {
  /// The rows of `stock`, which never changes. A snapshot takes several chunks for them.
  static final int STOCK = 6000;

  static final String SCHEMA =
      """
      CREATE SEQUENCE stamps;
      CREATE TABLE accounts (id int PRIMARY KEY, stamp bigint NOT NULL DEFAULT nextval('stamps'), note text);
      CREATE TABLE history (n bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, id int, before bigint, after bigint);
      CREATE TABLE stock AS SELECT generate_series(1, %d) AS id;
      ALTER TABLE stock ADD PRIMARY KEY (id);
      CREATE FUNCTION remember() RETURNS trigger LANGUAGE plpgsql AS $$
      BEGIN
        IF OLD.id = NEW.id THEN
          INSERT INTO history (id, before, after) VALUES (NEW.id, OLD.stamp, NEW.stamp);
        ELSE
          INSERT INTO history (id, before) SELECT OLD.id, OLD.stamp WHERE OLD.id IS NOT NULL;
          INSERT INTO history (id, after) SELECT NEW.id, NEW.stamp WHERE NEW.id IS NOT NULL;
        END IF;
        RETURN NULL;
      END $$;
      CREATE TRIGGER remember AFTER INSERT OR UPDATE OR DELETE ON accounts FOR EACH ROW EXECUTE FUNCTION remember();
      """
          .formatted(STOCK);

  private static final int WRITERS = 2;
  private static final int KEYS = 400;

  /// Errors that no crash of the source explains.
  public final Queue<String> failures = new ConcurrentLinkedQueue<>();

  /// The characters of a row's note, which decide how soon a backlog fills.
  volatile int noteLength = 32;

  private final Supplier<TestDatabase> database;
  private final AtomicInteger outages = new AtomicInteger();
  private final ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
  private volatile boolean running = true;

  public Application(Supplier<TestDatabase> database, long seed) {
    this.database = database;
    IntStream.range(0, WRITERS)
        .forEach(
            writer -> threads.execute(() -> write(new Random(seed + writer), writer * 10 * KEYS)));
  }

  /// Connections that were open before or during this may fail.
  void excusing(Runnable outage) {
    outages.incrementAndGet();
    outage.run();
    outages.incrementAndGet();
  }

  @Override
  public void close() {
    running = false;
    threads.close();
  }

  private void write(Random random, int firstKey) {
    while (running) {
      int outagesBefore = outages.get();
      try (Connection connection = database.get().connect()) {
        connection.setAutoCommit(false);
        TestDatabase.execute(connection, "SET lock_timeout = '20s'");
        connection.commit();
        while (running) {
          transact(connection, random, firstKey);
        }
      } catch (SQLException e) {
        if (outagesBefore % 2 == 0 && outagesBefore == outages.get()) {
          failures.add(e.getMessage());
        }
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
  }

  private void transact(Connection connection, Random random, int firstKey) throws SQLException {
    String note =
        "(SELECT string_agg(md5(random()::text), '') FROM generate_series(1, "
            + noteLength / 32
            + "))";
    for (int statements = 1 + random.nextInt(3); statements > 0; statements--) {
      int id = firstKey + random.nextInt(KEYS);
      TestDatabase.execute(
          connection,
          switch (random.nextInt(6)) {
            case 0, 1 ->
                "INSERT INTO accounts (id, note) SELECT generate_series(%d, %1$d + 4), %s ON CONFLICT DO NOTHING"
                    .formatted(id, note);
            case 2, 3 ->
                "UPDATE accounts SET stamp = DEFAULT, note = %s WHERE id BETWEEN %d AND %2$d + 4"
                    .formatted(note, id);
            case 4 ->
                "UPDATE accounts SET stamp = DEFAULT, id = id + 1 WHERE id = %d AND NOT EXISTS (SELECT FROM accounts WHERE id = %1$d + 1)"
                    .formatted(id);
            default -> "DELETE FROM accounts WHERE id BETWEEN %d AND %1$d + 4".formatted(id);
          });
      LockSupport.parkNanos(Duration.ofMillis(15).toNanos());
    }
    if (random.nextInt(5) == 0) {
      connection.rollback();
    } else {
      connection.commit();
    }
  }
}
