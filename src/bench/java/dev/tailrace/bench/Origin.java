package dev.tailrace.bench;

import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.MariaDbServer;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TestDatabase;

/// The kind of database that a [Throughput] reads from.
interface Origin {
  ProcessHandle process();

  /// A new database with the workload's table.
  AnyDatabase create(Workload workload);

  void write(Workload workload, AnyDatabase database);

  void cleanUp(Workload workload, AnyDatabase database);

  record Postgres(PostgresServer server) implements Origin {
    @Override
    public ProcessHandle process() {
      return server.process();
    }

    @Override
    public AnyDatabase create(Workload workload) {
      TestDatabase database = server.newDatabase();
      workload.create(database);
      return database;
    }

    @Override
    public void write(Workload workload, AnyDatabase database) {
      workload.write(database);
    }

    @Override
    public void cleanUp(Workload workload, AnyDatabase database) {
      database.execute(
          "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active",
          "DROP TABLE " + workload.table(),
          "CHECKPOINT");
    }
  }

  /// It knows only [Workload#ORDERS].
  record MariaDb(MariaDbServer server) implements Origin {
    @Override
    public ProcessHandle process() {
      return server.process();
    }

    @Override
    public AnyDatabase create(Workload workload) {
      AnyDatabase database = server.newDatabase();
      database.execute(
          "CREATE TABLE orders (id bigint PRIMARY KEY, customer_id int, placed_at timestamp(6) NULL, total decimal(10,2), status varchar(20), note varchar(200), paid tinyint, reference char(36))");
      return database;
    }

    @Override
    public void write(Workload workload, AnyDatabase database) {
      String hundred = " WHERE id BETWEEN n AND n + 99";
      database.execute(
          inHundreds(
              1,
              workload.inserts(),
              "INSERT INTO orders SELECT n + seq, rand() * 1e6, sysdate(6), rand() * 1000, 'pending', concat('Leave at the door ', md5(n + seq)), seq % 2, insert(insert(md5(rand()), 9, 0, '--'), 20, 0, '--') FROM seq_0_to_99"),
          inHundreds(1, workload.updates(), "UPDATE orders SET " + workload.update() + hundred),
          inHundreds(
              workload.inserts() - workload.deletes() + 1,
              workload.inserts(),
              "DELETE FROM orders" + hundred));
    }

    @Override
    public void cleanUp(Workload workload, AnyDatabase database) {
      database.execute("DROP TABLE orders");
    }

    private static String inHundreds(int first, int last, String statement) {
      return "BEGIN NOT ATOMIC DECLARE n int DEFAULT %d; WHILE n <= %d DO %s; SET n = n + 100; END WHILE; END"
          .formatted(first, last, statement);
    }
  }
}
