package dev.tailrace.source;

import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.source.mysql.MysqlUrl;
import dev.tailrace.source.postgres.PostgresDatabaseUrl;
import dev.tailrace.source.sqlserver.SqlServerUrl;
import java.util.Locale;

/// Tells the kind of a database from its URL.
public final class DatabaseUrls {
  private DatabaseUrls() {}

  public static DatabaseUrl parse(String text) {
    return switch (text.strip().toLowerCase(Locale.ROOT).replaceFirst("(?s)://.*", "")) {
      case "mysql", "mariadb" -> MysqlUrl.parse(text);
      case "sqlserver" -> SqlServerUrl.parse(text);
      default -> new PostgresDatabaseUrl(PostgresUrl.parse(text));
    };
  }
}
