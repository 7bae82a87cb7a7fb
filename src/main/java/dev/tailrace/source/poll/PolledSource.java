package dev.tailrace.source.poll;

import dev.tailrace.change.Finding;
import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.Source;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableRegistry;
import io.vertx.mutiny.core.Vertx;
import java.net.URI;
import java.util.List;
import java.util.UUID;

/// A database that is only ever selected from.
public final class PolledSource implements Source {
  private final Origin origin;
  private final PollStore store;

  /// @param instance this process, which may write only while it runs the source
  public PolledSource(
      Vertx vertx, DatabaseUrl url, Polling polling, String name, Database home, UUID instance) {
    this.origin = new Origin(vertx, url, polling);
    this.store = new PollStore(home, name, instance);
  }

  @Override
  public URI address() {
    return origin.url().address();
  }

  @Override
  public void checkServer() {
    origin.list();
  }

  @Override
  public List<Finding> examine() {
    List<TableName> tables = origin.list();
    return origin.polling().keys().keySet().stream()
        .filter(pattern -> tables.stream().noneMatch(pattern::matches))
        .map(pattern ->
            Finding.advice(
                "The source %s has a key for %s, which matches no table or view."
                    .formatted(store.source(), pattern),
                "Correct that name under its keys."))
        .toList();
  }

  @Override
  public SourceLog log(String name, TableRegistry registry) {
    return new PolledLog(origin, store, registry);
  }

  /// Each use of the polled database has a connection of its own.
  @Override
  public void close() {}
}
