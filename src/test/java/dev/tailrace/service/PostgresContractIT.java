package dev.tailrace.service;

import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TestDatabase;
import org.awaitility.Awaitility;

class PostgresContractIT extends SourceContract {
  private PostgresServer server;
  private TestDatabase source;

  @Override
  AnyDatabase newSource(boolean alone) {
    server = alone ? own(new PostgresServer()) : Servers.postgres();
    source = server.newDatabase();
    return source;
  }

  @Override
  String numbers(int count) {
    return "generate_series(1, " + count + ") n";
  }

  @Override
  void restartServer() {
    server.stop("fast");
    server.start();
  }

  @Override
  void loseLog() {
    Awaitility.await()
        .ignoreExceptions()
        .untilAsserted(() ->
            source.execute("SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"));
  }
}
