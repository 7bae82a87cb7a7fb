package dev.tailrace.bench;

import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/// The application's time for a transaction at a fixed rate: with no capture, with a stream, with a
/// slot that is read and no more, and with a row trigger that fills an audit table. They take
/// turns, a second at a time. The stream and the slot each have a server to themselves, so that the
/// others have no reader of their log.
record CommitTimes(int rounds) {
  private static final int RATE = 500;
  private static final int TURNS_A_ROUND = 2;

  /// Long enough for the service to have compiled its path.
  private static final int STREAM_WARM_UP = 15 * RATE;

  private static final String AUDIT =
      """
      CREATE TABLE audit (id bigserial PRIMARY KEY, at timestamptz DEFAULT now(), operation text, old jsonb, new jsonb);
      CREATE FUNCTION audit() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO audit (operation, old, new) VALUES (TG_OP, to_jsonb(OLD), to_jsonb(NEW));
        RETURN NULL;
      END $$;
      CREATE TRIGGER audit AFTER INSERT OR UPDATE OR DELETE ON orders FOR EACH ROW EXECUTE FUNCTION audit()
      """;

  void measure() {
    try (var unread = new PostgresServer();
        var read = new PostgresServer();
        var barelyRead = new PostgresServer();
        var slotted =
            new Application("A slot whose changes are discarded", barelyRead.newDatabase());
        var _ = new BareReader(slotted.database);
        var plain = new Application("None", unread.newDatabase());
        var streamed = new Application("A stream", read.newDatabase());
        var audited = new Application("A row trigger and an audit table", unread.newDatabase());
        var service = Streams.serve(streamed.database).awaitReady()) {
      audited.database.execute(AUDIT);
      SqlCalls.run(service, "CREATE STREAM changed ON TABLE orders");
      List<Application> all = List.of(plain, slotted, streamed, audited);
      for (Application each : all) {
        each.write(each.equals(streamed) ? STREAM_WARM_UP : RATE, 1, new Timings());
      }
      for (int size : List.of(1, 10)) {
        compare(all, size);
      }
      Streams.requireRows(service, "changed", streamed.rows);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /// @param size the rows in a transaction
  private void compare(List<Application> all, int size) throws SQLException {
    all.forEach(each -> each.timings = new Timings());
    for (int turn = 0; turn < rounds * TURNS_A_ROUND; turn++) {
      // The order is reversed every other turn, so that none always follows the stream.
      for (Application each : turn % 2 == 0 ? all : all.reversed()) {
        each.write(RATE, size, each.timings);
      }
    }

    System.out.printf(
        "%nCommit time at %d transactions/s of %d row(s): %,d each%n%n",
        RATE, size, rounds * TURNS_A_ROUND * RATE);
    System.out.println("| Capture | p50 ms | p99 ms | p50 against none |\n|---|--:|--:|--:|");
    for (Application each : all) {
      System.out.printf(
          "| %s | %s | %+.1f%% |%n",
          each.capture,
          each.timings.cells(),
          100 * (each.timings.millisAt(50) / all.getFirst().timings.millisAt(50) - 1));
    }
  }

  /// One connection that inserts orders.
  private static final class Application implements AutoCloseable {
    private final String capture;
    private final TestDatabase database;
    private final Connection connection;
    private Timings timings = new Timings();
    private int rows;

    Application(String capture, TestDatabase database) throws SQLException {
      this.capture = capture;
      this.database = database;
      Workload.ORDERS.create(database);
      connection = database.connect();
    }

    void write(int transactions, int size, Timings into) throws SQLException {
      try (var insert = connection.prepareStatement(Workload.ORDERS.insert("?", "?"))) {
        long start = System.nanoTime();
        for (int i = 0; i < transactions; i++) {
          insert.setInt(1, rows + 1);
          rows += size;
          insert.setInt(2, rows);
          LockSupport.parkNanos(start + i * (1_000_000_000L / RATE) - System.nanoTime());
          long sent = System.nanoTime();
          insert.execute();
          into.add(System.nanoTime() - sent);
        }
      }
    }

    @Override
    public void close() throws SQLException {
      connection.close();
    }
  }
}
