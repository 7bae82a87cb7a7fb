package dev.tailrace.source.postgres;

import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.Tables;
import io.vertx.mutiny.core.Vertx;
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
}
