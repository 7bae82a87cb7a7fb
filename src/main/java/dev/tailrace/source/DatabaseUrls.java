package dev.tailrace.source;

import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.source.postgres.PostgresDatabaseUrl;

/// Tells the kind of a database from its URL.
public final class DatabaseUrls {
  private DatabaseUrls() {}

  public static DatabaseUrl parse(String text) {
    return new PostgresDatabaseUrl(PostgresUrl.parse(text));
  }
}
