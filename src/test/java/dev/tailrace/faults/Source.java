package dev.tailrace.faults;

import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TestDatabase;
import java.time.Duration;
import org.awaitility.Awaitility;

/// The application's database, with a synchronous standby that has its slot.
public final class Source implements AutoCloseable {
  private volatile PostgresServer primary = new PostgresServer("fsync = off");
  private final String name = primary.newDatabase().name();
  private PostgresServer standby;

  Source() {
    database().execute(Application.SCHEMA);
    addStandby();
  }

  public TestDatabase database() {
    return primary.database(name);
  }

  /// Before 17, a standby has no slot, and a failover is a gap.
  boolean canFailOver() {
    return database().number("SHOW server_version_num") >= 170_000;
  }

  void crash() {
    primary.stop("immediate");
    primary.start();
  }

  void awaitSlotOnStandby() {
    Awaitility.await("the slot on the standby")
        .atMost(Duration.ofMinutes(3))
        .ignoreExceptions()
        .until(() ->
            database().text("SELECT pg_log_standby_snapshot()") != null
                && standby
                        .database(name)
                        .number(
                            "SELECT count(*) FROM pg_replication_slots WHERE synced AND NOT temporary")
                    == 1);
  }

  /// The standby takes over, and gets a standby of its own.
  void failOver() {
    primary.close();
    standby.control("promote");
    primary = standby;
    addStandby();
  }

  @Override
  public void close() {
    primary.close();
    standby.close();
  }

  private void addStandby() {
    boolean slots = canFailOver();
    database().execute("SELECT pg_create_physical_replication_slot('standby', true)");
    standby =
        primary.newStandby(
            "fsync = off",
            "primary_slot_name = standby",
            "hot_standby_feedback = on",
            slots ? "sync_replication_slots = on" : "");
    database()
        .execute(
            "ALTER SYSTEM SET synchronous_standby_names = 'standby'",
            slots ? "ALTER SYSTEM SET synchronized_standby_slots = 'standby'" : "SELECT",
            "SELECT pg_reload_conf()");
  }
}
