package dev.tailrace.source.postgres;

import dev.tailrace.postgres.Database;
import java.util.regex.Pattern;

/// A logical reader counts as a standby. If `synchronous_standby_names` matched it, the
/// application's commits would wait for Kafka, and a failover would lose what they took to be
/// replicated.
final class SynchronousStandbys {

  private static final Pattern MATCHES_US = Pattern.compile("(^|[\\s,(\"])\\*($|[\\s,)\"])");

  private SynchronousStandbys() {}

  static void requireNotListed(Database database) {
    String names =
        database.sql().row("SELECT current_setting('synchronous_standby_names')").getString(0);
    if (MATCHES_US.matcher(names).find()) {
      throw database
          .errors()
          .invalid(
              "synchronous_standby_names is '%s', so commits would wait for Tailrace"
                  .formatted(names),
              "Name the real standbys instead. "
                  + Platform.of(database).set("synchronous_standby_names", "standby1"));
    }
  }
}
