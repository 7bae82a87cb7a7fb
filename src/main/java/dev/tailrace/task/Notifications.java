package dev.tailrace.task;

import dev.tailrace.postgres.Database;
import io.vertx.mutiny.pgclient.PgConnection;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/// Hears of new changes in streams and of other replicas' plans. One that is missed costs at most a
/// second. Only the scheduler's thread calls it.
final class Notifications implements AutoCloseable {

  private static final String STREAMS = "tailrace_streams";

  private final Database home;
  private final Runnable onChanges;
  private final Runnable onPlans;
  private @Nullable PgConnection connection;
  private AtomicBoolean lost = new AtomicBoolean(true);
  private long openedAt;

  Notifications(Database home, Runnable onChanges, Runnable onPlans) {
    this.home = home;
    this.onChanges = onChanges;
    this.onPlans = onPlans;
  }

  /// The new connection listens before the old one is closed.
  void listen() {
    if (!lost.get() && System.nanoTime() - openedAt < Database.CONNECTION_LIFETIME.toNanos()) {
      return;
    }
    PgConnection next;
    try {
      next = home.connect(Map.of());
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    var nextLost = new AtomicBoolean();
    try {
      next.closeHandler(() -> nextLost.set(true));
      next.notificationHandler(
          notice -> (notice.getChannel().equals(STREAMS) ? onChanges : onPlans).run());
      home.errors().await(next.query("LISTEN tailrace_tasks; LISTEN " + STREAMS).execute());
      openedAt = System.nanoTime();
    } finally {
      close();
      connection = next;
    }
    lost = nextLost;
  }

  @Override
  public void close() {
    if (connection != null) {
      connection.closeAndForget();
      connection = null;
    }
    lost.set(true);
  }
}
