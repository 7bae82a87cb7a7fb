package dev.tailrace.service;

import dev.tailrace.testing.MariaDbServer;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TailraceProcess;
import java.util.List;

/// A test whose source `shop` is a database of its own on MariaDB.
abstract class MariaDbScenario extends ServiceScenario {
  MariaDbServer.Schema shop = Servers.mariaDb().newDatabase();

  String fromShop(String table, String... options) {
    return "sources: {shop: {url: '"
        + shop.url()
        + "'}}\n"
        + TailraceProcess.oneGroup(
            "'" + shop.name() + "." + table + "'",
            "stdout:",
            "source: shop",
            String.join("\n", options));
  }

  static List<String> rows(TailraceProcess service, int count) {
    return events(service, count).stream()
        .map(event -> event.at("/data/operation").asText() + " " + event.at("/data/after"))
        .toList();
  }
}
