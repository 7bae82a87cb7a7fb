package dev.tailrace.source.sqlserver;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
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

/// `sqlserver://user:password@host:1433/database`.
public record SqlServerUrl(ServerUrl url) implements RelayedUrl {
  private static final String SCHEME = "sqlserver";
  private static final int PORT = 1433;

  public static SqlServerUrl parse(String text) {
    ServerUrl url = ServerUrl.parse(text, SCHEME, PORT);
    // The Vert.x client turns the check of the host's name off, whatever it is told.
    if (url.tls() == ServerUrl.Tls.VERIFY_FULL) {
      throw Failure.invalid(
          "The client for SQL Server cannot check a certificate's host name, as sslmode=verify-full asks.\nUse verify-ca, with an sslrootcert that vouches for this server alone.");
    }
    return new SqlServerUrl(url);
  }

  @Override
  public Tables tables(Vertx vertx) {
    return new DialectTables(
        new SqlServerDialect(Connections.line(vertx, url, "Cannot read from")));
  }

  @Override
  public Source source(Vertx vertx) {
    Supplier<Line> lines = () -> Connections.line(vertx, url, "Cannot capture from");
    Line line = lines.get();
    return new RelayedSource(
        address(),
        line,
        () -> Settings.of(line).faults(line),
        (_, registry) -> new SqlServerLog(line, lines, registry));
  }

  @Override
  public String scheme() {
    return SCHEME;
  }

  @Override
  public DatabaseUrl withLogin(Supplier<Credential> login) {
    return new SqlServerUrl(url.withLogin(login));
  }

  @Override
  public ValueCodec codec(String type) {
    return SqlServerTypes.portable(type);
  }

  /// Any number may read change tables, so a deposed replica has nothing that its successor needs.
  @Override
  public void evict(Vertx vertx, UUID replica) {}

  @Override
  public String toString() {
    return url.toString();
  }
}
