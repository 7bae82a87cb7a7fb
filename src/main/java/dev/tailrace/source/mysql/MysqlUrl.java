package dev.tailrace.source.mysql;

import dev.tailrace.change.Credential;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.Source;
import dev.tailrace.source.Tables;
import dev.tailrace.source.relay.DialectTables;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.RelayedSource;
import dev.tailrace.source.relay.RelayedUrl;
import dev.tailrace.source.relay.ServerUrl;
import io.vertx.mutiny.core.Vertx;
import java.util.UUID;
import java.util.function.Supplier;

public record MysqlUrl(ServerUrl url) implements RelayedUrl {
  private static final String CAPTURING = "Cannot capture from";

  public static MysqlUrl parse(String text) {
    return new MysqlUrl(ServerUrl.parse(text, "mysql", 3306));
  }

  @Override
  public Tables tables(Vertx vertx) {
    return new DialectTables(
        new MysqlDialect(MysqlSession.line(vertx, url, "Cannot read from"), url.database()));
  }

  @Override
  public String scheme() {
    return "mysql";
  }

  @Override
  public DatabaseUrl withLogin(Supplier<Credential> login) {
    return new MysqlUrl(url.withLogin(login));
  }

  @Override
  public ValueCodec codec(String type) {
    return MysqlTypes.codec(type);
  }

  @Override
  public void evict(Vertx vertx, UUID replica) {
    try (Line line = MysqlSession.line(vertx, url, CAPTURING)) {
      MysqlSession.end(line, replica);
    }
  }

  @Override
  public Source source(Vertx vertx) {
    Supplier<MysqlDialect> connect =
        () -> new MysqlDialect(MysqlSession.line(vertx, url, CAPTURING), url.database());
    MysqlDialect catalog = connect.get();
    return new RelayedSource(
        url.address(),
        catalog.line(),
        new MysqlServer(catalog.line())::faults,
        (name, registry) ->
            new MysqlLog(
                catalog,
                connect,
                registry,
                from -> new BinlogConnection(vertx, url, name, catalog.line(), from)));
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
