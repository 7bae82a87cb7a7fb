package dev.tailrace.postgres;

import java.util.UUID;

/// Tailrace's connections to a server, which bear the id of their process.
public final class Sessions {
  /// This process, among the replicas.
  public static final UUID OWN = UUID.randomUUID();

  public static final String NAME_PREFIX = "tailrace ";

  private Sessions() {}

  /// Ends those that another process has to a database under the same login, and so frees its locks
  /// and its slot.
  public static void end(Database database, UUID process) {
    database
        .sql()
        .execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1 AND datname = current_database() AND usename = session_user",
            NAME_PREFIX + process);
  }
}
