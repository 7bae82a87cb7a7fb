package dev.tailrace.capture;

import dev.tailrace.change.Credentials;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TablePattern;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.settings.Settings;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.DatabaseUrls;
import dev.tailrace.source.Source;
import dev.tailrace.source.poll.PolledSource;
import dev.tailrace.source.poll.Polling;
import dev.tailrace.source.postgres.PostgresDatabaseUrl;
import dev.tailrace.store.Home;
import dev.tailrace.store.StoredSource;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/// A database to capture from.
///
/// @param credential the name of a login that replaces the URL's
/// @param polling null if its own log is read
public record SourceDefinition(
    String name, DatabaseUrl url, @Nullable String credential, @Nullable Polling polling) {

  /// The source that is the home database, unless it is defined otherwise.
  public static final String MAIN = "main";

  /// With the prefix and the suffix, a slot's name stays within PostgreSQL's 63 bytes.
  private static final int MAX_NAME_IN_LOG = 40;

  /// Stands in a slot's place, for a source that is polled.
  private static final String POLLS = "polls";

  private static final Duration SHORTEST_POLL = Duration.ofMillis(100);
  private static final Duration LONGEST_POLL = Duration.ofDays(31);

  public static SourceDefinition main(PostgresUrl home) {
    return new SourceDefinition(MAIN, new PostgresDatabaseUrl(home), null, null);
  }

  public static SourceDefinition read(String name, Settings settings) {
    settings.refuseUnbuilt("slot", "publication");
    settings.allowOnly("url", "credential", "poll", "keys");
    DatabaseUrl url = settings.get("url").parse(DatabaseUrls::parse);
    if (url.hasPassword()) {
      settings.get("url").secret(url.scheme() + "://" + url);
    }
    Settings credential = settings.get("credential");
    return new SourceDefinition(
        name,
        url,
        credential.isAbsent() ? null : credential.name(),
        polling(settings.get("poll"), settings.get("keys")));
  }

  /// Its URL, with the login that it uses.
  public DatabaseUrl database(Credentials credentials) {
    return credential instanceof String login ? url.withLogin(() -> credentials.get(login)) : url;
  }

  /// Opens no connection yet.
  public Source connect(Vertx vertx, Credentials credentials, Home home) {
    return polling == null
        ? database(credentials).source(vertx)
        : new PolledSource(
            vertx, database(credentials), polling, name, home.database(), Sessions.OWN);
  }

  /// Slots are named across a whole server, where several homes may each have a source of this
  /// name.
  String newLogName() {
    if (polling != null) {
      return POLLS;
    }
    String readable = name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "_");
    return "tailrace_%s_%08x"
        .formatted(
            readable.substring(0, Math.min(readable.length(), MAX_NAME_IN_LOG)),
            ThreadLocalRandom.current().nextInt());
  }

  /// Positions in one kind of log mean nothing in the other, and a slot would be left behind.
  public void requireSameKind(StoredSource stored) {
    if (stored.logName().equals(POLLS) != (polling != null)) {
      throw Failure.invalid(
          "The source %s was enabled %s poll, which cannot change.\nPut it back as it was and disable it first, or give the new source another name."
              .formatted(name, polling == null ? "with" : "without"));
    }
  }

  private static @Nullable Polling polling(Settings poll, Settings keys) {
    if (poll.isAbsent()) {
      if (!keys.isAbsent()) {
        throw keys.invalid("Only a polled source takes keys. Add poll: 30s, or take them out.");
      }
      return null;
    }
    Duration interval = poll.duration();
    if (interval.compareTo(SHORTEST_POLL) < 0 || interval.compareTo(LONGEST_POLL) > 0) {
      throw poll.invalid("Expected a time from 100ms to 31d.");
    }
    var byTable = new LinkedHashMap<TablePattern, List<String>>();
    keys.entries()
        .forEach((table, columns) -> {
          List<String> names = columns.items().stream().map(Settings::text).toList();
          if (byTable.put(columns.blame(() -> TablePattern.parse(table)), names) != null) {
            throw columns.invalid("This table is given twice.");
          }
        });
    return new Polling(interval, byTable);
  }
}
