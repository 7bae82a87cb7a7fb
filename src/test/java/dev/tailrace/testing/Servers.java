package dev.tailrace.testing;

/// The servers that tests share, started on first use. A test that stops or reconfigures a server
/// starts one of its own.
public final class Servers {

  private static PostgresServer postgres;
  private static KafkaBroker kafka;

  private Servers() {}

  public static synchronized PostgresServer postgres() {
    if (postgres == null) {
      postgres = new PostgresServer("max_prepared_transactions = 5");
    }
    return postgres;
  }

  public static synchronized KafkaBroker kafka() {
    if (kafka == null) {
      kafka = new KafkaBroker(KafkaBroker.QUICK);
    }
    return kafka;
  }

  private static MariaDbServer mariaDb;

  public static synchronized MariaDbServer mariaDb() {
    if (mariaDb == null) {
      mariaDb = new MariaDbServer();
    }
    return mariaDb;
  }
}
