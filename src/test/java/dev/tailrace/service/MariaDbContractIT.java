package dev.tailrace.service;

import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.MariaDbServer;
import dev.tailrace.testing.Servers;
import java.time.Duration;
import org.awaitility.Awaitility;

class MariaDbContractIT extends SourceContract {
  private MariaDbServer server;
  private MariaDbServer.Schema source;

  @Override
  AnyDatabase newSource(boolean alone) {
    server = alone ? own(new MariaDbServer()) : Servers.mariaDb();
    source = server.newDatabase();
    return source;
  }

  @Override
  String numbers(int count) {
    return "(SELECT seq AS n FROM seq_1_to_" + count + ") numbers";
  }

  @Override
  void restartServer() {
    server.stop();
    server.start();
  }

  /// A file is kept while a reader or a checkpoint needs it.
  @Override
  void loseLog() {
    source.execute("FLUSH BINARY LOGS");
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> {
          source.execute("PURGE BINARY LOGS TO '" + source.text("SHOW MASTER STATUS") + "'");
          return source.texts("SHOW BINARY LOGS").size() == 1;
        });
  }
}
