package dev.tailrace.source.poll;

import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.Tables;
import io.vertx.mutiny.core.Vertx;
import java.util.List;

/// The polled database.
record Origin(Vertx vertx, DatabaseUrl url, Polling polling) {

  Tables open() {
    return url.tables(vertx);
  }

  List<TableName> list() {
    try (Tables tables = open()) {
      return tables.list().stream().map(Tables.Entry::name).toList();
    }
  }

  /// Fails unless the table has its key's columns, and the login may read it. It reads no row.
  void check(TableName name) {
    try (Tables tables = open()) {
      TableSchema table = tables.describe(name.quoted());
      polling.keyOf(table);
      tables.read(table, "1 = 0", _ -> {});
    }
  }
}
