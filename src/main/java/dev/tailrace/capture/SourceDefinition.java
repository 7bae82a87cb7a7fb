package dev.tailrace.capture;

import dev.tailrace.change.Credentials;
import dev.tailrace.change.Failure;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.settings.Settings;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.Source;
import dev.tailrace.source.postgres.PostgresDatabaseUrl;
import dev.tailrace.source.postgres.PostgresSource;
import io.vertx.mutiny.core.Vertx;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/// A database to capture from.
///
/// @param credential the name of a login that replaces the URL's
public record SourceDefinition(String name, PostgresUrl url, @Nullable String credential) {

  /// The source that is the home database, unless it is defined otherwise.
  public static final String MAIN = "main";

  /// With the prefix and the suffix, a slot's name stays within PostgreSQL's 63 bytes.
  private static final int MAX_NAME_IN_LOG = 40;

  public static SourceDefinition read(String name, Settings settings) {
    settings.refuseUnbuilt("slot", "publication");
    settings.allowOnly("url", "credential");
    PostgresUrl url = settings.get("url").parse(SourceDefinition::url);
    if (url.hasPassword()) {
      settings.get("url").secret("postgresql://" + url);
    }
    Settings credential = settings.get("credential");
    return new SourceDefinition(name, url, credential.isAbsent() ? null : credential.name());
  }

  /// Opens no connection yet.
  public Source connect(Vertx vertx, Credentials credentials) {
    return new PostgresSource(vertx, login(credentials));
  }

  /// Slots are named across a whole server, where several homes may each have a source of this
  /// name.
  String newLogName() {
    String readable = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return "tailrace_%s_%08x"
        .formatted(
            readable.substring(0, Math.min(readable.length(), MAX_NAME_IN_LOG)),
            ThreadLocalRandom.current().nextInt());
  }

  private static PostgresUrl url(String text) {
    if (text.matches("(?is)\\s*(mysql|mariadb|sqlserver)://.*")) {
      throw Failure.invalid("This release captures only from PostgreSQL.");
    }
    return PostgresUrl.parse(text);
  }

  /// Its tables, apart from its log.
  public DatabaseUrl database(Credentials credentials) {
    return new PostgresDatabaseUrl(login(credentials));
  }

  private PostgresUrl login(Credentials credentials) {
    return credential instanceof String login ? url.withLogin(() -> credentials.get(login)) : url;
  }
}
