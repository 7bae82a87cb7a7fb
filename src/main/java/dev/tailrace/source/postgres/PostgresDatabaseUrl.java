package dev.tailrace.source.postgres;

import dev.tailrace.change.Credential;
import dev.tailrace.change.UrlText;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.Source;
import dev.tailrace.source.Tables;
import io.vertx.mutiny.core.Vertx;
import java.net.URI;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

public record PostgresDatabaseUrl(PostgresUrl url) implements DatabaseUrl {
  @Override
  public Tables tables(Vertx vertx) {
    return new PostgresTables(new Database(vertx, url, "Cannot read from"));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PostgresDatabaseUrl(PostgresUrl its)
        && its.toString().equals(url.toString())
        && its.user().equals(url.user());
  }

  @Override
  public int hashCode() {
    return url.toString().hashCode();
  }

  @Override
  public String toString() {
    return url.toString();
  }

  @Override
  public String scheme() {
    return "postgresql";
  }

  @Override
  public URI address() {
    return URI.create("sql://" + url.host() + "/" + UrlText.encode(url.database()));
  }

  @Override
  public boolean hasPassword() {
    return url.hasPassword();
  }

  @Override
  public DatabaseUrl withLogin(Supplier<Credential> login) {
    return new PostgresDatabaseUrl(url.withLogin(login));
  }

  @Override
  public ValueCodec codec(String type) {
    return PostgresCodecs.named(type);
  }

  @Override
  public Source source(Vertx vertx) {
    return new PostgresSource(vertx, url);
  }

  @Override
  public void evict(Vertx vertx, UUID replica) {
    try (var database = new Database(vertx, url, "Cannot capture from")) {
      Sessions.end(database, replica);
    }
  }
}
