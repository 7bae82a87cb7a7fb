package dev.tailrace.capture;

import dev.tailrace.change.Credentials;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TablePattern;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.settings.Settings;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.DatabaseUrls;
import dev.tailrace.source.Source;
import dev.tailrace.source.poll.PolledSource;
import dev.tailrace.source.poll.Polling;
import dev.tailrace.source.postgres.BorrowedSlot;
import dev.tailrace.source.postgres.PostgresDatabaseUrl;
import dev.tailrace.store.Home;
import dev.tailrace.store.StoredSource;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/// A database to capture from.
///
/// @param credential the name of a login that replaces the URL's
/// @param polling null if its own log is read
/// @param borrowed null if Tailrace makes its own slot and publication
public record SourceDefinition(
    String name,
    DatabaseUrl url,
    @Nullable String credential,
    @Nullable Polling polling,
    @Nullable BorrowedSlot borrowed) {

  /// The source that is the home database, unless it is defined otherwise.
  public static final String MAIN = "main";

  /// With the prefix and the suffix, a slot's name stays within PostgreSQL's 63 bytes.
  private static final int MAX_NAME_IN_LOG = 40;

  /// Stands in a slot's place, for a source that is polled.
  private static final String POLLS = "polls";

  private static final Duration SHORTEST_POLL = Duration.ofMillis(100);
  private static final Duration LONGEST_POLL = Duration.ofDays(31);

  public static SourceDefinition main(PostgresUrl home) {
    return new SourceDefinition(MAIN, new PostgresDatabaseUrl(home), null, null, null);
  }

  public static SourceDefinition read(String name, Settings settings) {

    settings.allowOnly("url", "credential", "poll", "keys", "slot", "publication");
    DatabaseUrl url = settings.get("url").parse(DatabaseUrls::parse);
    if (url.hasPassword()) {
      settings.get("url").secret(url.scheme() + "://" + url);
    }
    Settings credential = settings.get("credential");
    if (!credential.isAbsent() && usesLocalSecret(url)) {
      throw credential.invalid(
          "The URL's auth or password_file gives the login. Give one or the other.");
    }
    return new SourceDefinition(
        name,
        url,
        credential.isAbsent() ? null : credential.name(),
        polling(settings.get("poll"), settings.get("keys")),
        borrowed(settings, url));
  }

  /// For a source that comes through the API, whose caller could else have a local file or this
  /// machine's token sent to a server of their own.
  public static SourceDefinition readRequested(String name, Settings settings) {
    SourceDefinition source = read(name, settings);
    if (usesLocalSecret(source.url())) {
      throw settings
          .get("url")
          .invalid("Only the configuration file may give a source auth or password_file.");
    }
    return source;
  }

  private static boolean usesLocalSecret(DatabaseUrl url) {
    return url instanceof PostgresDatabaseUrl(PostgresUrl its) && its.usesLocalSecret();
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

  /// A home in the source would be DDL there, and a publication of all tables would take it in.
  void requireApartFrom(Home home) {
    if (borrowed != null && url.toString().equals(home.database().url().toString())) {
      throw Failure.invalid(
          "The source %s has a slot that is not Tailrace's, and is also the home database.\nSet TAILRACE_DATABASE to another database."
              .formatted(name));
    }
  }

  /// What `doctor` adds when it could not get as far as the tables.
  List<Finding> firstSteps() {
    return borrowed != null && url instanceof PostgresDatabaseUrl(PostgresUrl its)
        ? List.of(borrowed.roleScript(its.user()))
        : List.of();
  }

  /// Slots are named across a whole server, where several homes may each have a source of this
  /// name.
  String newLogName() {
    if (polling != null) {
      return POLLS;
    }
    if (borrowed != null) {
      return borrowed.logName();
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
    BorrowedSlot before = BorrowedSlot.ofLog(stored.logName()).orElse(null);
    if (!Objects.equals(before, borrowed)) {
      throw Failure.invalid(
          "The source %s was enabled with %s, and its checkpoint means nothing in another.\nPut it back as it was and disable it first, or give the new source another name."
              .formatted(name, before == null ? "a slot of Tailrace's own" : before));
    }
  }

  private static @Nullable BorrowedSlot borrowed(Settings source, DatabaseUrl url) {
    Settings slot = source.get("slot");
    Settings publication = source.get("publication");
    if (slot.isAbsent() && publication.isAbsent()) {
      return null;
    }
    Settings given = slot.isAbsent() ? publication : slot;
    if (slot.isAbsent() || publication.isAbsent()) {
      throw given.invalid("Give both slot and publication, or neither.");
    }
    if (!(url instanceof PostgresDatabaseUrl) || !source.get("poll").isAbsent()) {
      throw given.invalid("Only a PostgreSQL source that is not polled has a slot.");
    }
    return new BorrowedSlot(
        slot.parse(BorrowedSlot::slotName), publication.parse(BorrowedSlot::publicationName));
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
