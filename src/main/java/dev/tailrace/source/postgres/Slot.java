package dev.tailrace.source.postgres;

import dev.tailrace.change.Failure;
import dev.tailrace.postgres.Database;
import io.vertx.mutiny.sqlclient.Row;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// The [replication slot](https://www.postgresql.org/docs/18/view-pg-replication-slots.html) that
/// keeps the log for Tailrace.
final class Slot {

  private static final Logger LOG = Logger.getLogger(Slot.class);
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private record State(@Nullable Integer reader, boolean lost, long confirmed, long retained) {}

  private final Database database;
  private final String name;

  Slot(Database database, String name) {
    this.database = database;
    this.name = name;
  }

  void checkRoom() {
    Row slots =
        database
            .sql()
            .row(
                """
                SELECT count(*)::int, current_setting('max_replication_slots')::int
                FROM pg_replication_slots
                """);
    int limit = slots.getInteger(1);
    if (slots.getInteger(0) >= limit) {
      throw database
          .errors()
          .invalid(
              "no replication slot is free (max_replication_slots is " + limit + ")",
              "Drop an unused one with SELECT pg_drop_replication_slot('name'); or raise the limit. "
                  + Platform.of(database)
                      .setAndRestart("max_replication_slots", Integer.toString(limit + 4)));
    }
  }

  void requireUnread() {
    if (state().map(State::reader).orElse(null) instanceof Integer pid) {
      throw database
          .errors()
          .passing(
              "another reader has the slot %s (server process %d). This one takes over when that one ends"
                  .formatted(name, pid));
    }
  }

  boolean isRead() {
    return state().map(State::reader).isPresent();
  }

  boolean exists() {
    return state().isPresent();
  }

  boolean isSound() {
    return state().filter(state -> !state.lost()).isPresent();
  }

  /// Waits, without a limit, for the transactions that are writing now. It blocks none of them.
  void create() {
    var created =
        database
            .sql()
            .later(
                "SELECT pg_create_logical_replication_slot($1, 'pgoutput'%s)::text"
                    .formatted(Catalog.version(database) >= 17 ? ", failover => true" : ""),
                row -> row,
                name)
            .memoize()
            .indefinitely();
    created
        .ifNoItem()
        .after(PATIENCE)
        .recoverWithUni(() -> {
          LOG.infof("Waiting for the open transactions in %s to end.", database.url());
          return created;
        })
        .await()
        .indefinitely();
    List<String> others =
        database
            .sql()
            .list(
                """
                SELECT slot_name::text FROM pg_replication_slots
                WHERE database = current_database() AND NOT active
                  AND starts_with(slot_name, 'tailrace_') AND slot_name <> $1
                """,
                row -> row.getString(0),
                name);
    for (String other : others) {
      LOG.warnf(
          "%s also has the idle slot %s, which keeps its log from being removed. If no Tailrace"
              + " uses it, run SELECT pg_drop_replication_slot('%2$s');",
          database.url(), other);
    }
  }

  void drop() {
    database
        .sql()
        .execute(
            "SELECT pg_drop_replication_slot(slot_name)::text FROM pg_replication_slots WHERE slot_name = $1",
            name);
  }

  void verify(long checkpoint) {
    String missing = ", so the changes after " + Lsn.format(checkpoint);
    State state = state().orElse(null);
    if (state == null) {
      throw gap("has been dropped, or was lost in a failover" + missing + " are gone");
    }
    if (state.lost()) {
      throw gap("has been invalidated (see max_slot_wal_keep_size)" + missing + " are gone");
    }
    if (state.confirmed() > checkpoint) {
      throw gap(
          "has been moved past the checkpoint%s and before %s are gone"
              .formatted(missing, Lsn.format(state.confirmed())));
    }
  }

  long confirmed() {
    return state()
        .orElseThrow(() -> database.errors().passing("the slot " + name + " is missing"))
        .confirmed();
  }

  long retainedBytes() {
    return state().map(State::retained).orElse(0L);
  }

  private Failure gap(String what) {
    return database.errors().gap("the replication slot " + name + " " + what);
  }

  private Optional<State> state() {
    return database
        .sql()
        .find(
            """
            SELECT active_pid, wal_status IS NULL OR wal_status = 'lost',
                   coalesce(confirmed_flush_lsn - '0/0', 0)::bigint,
                   coalesce(pg_current_wal_lsn() - restart_lsn, 0)::bigint
            FROM pg_replication_slots WHERE slot_name = $1
            """,
            row -> new State(row.getInteger(0), row.getBoolean(1), row.getLong(2), row.getLong(3)),
            name);
  }
}
