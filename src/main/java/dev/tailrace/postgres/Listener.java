package dev.tailrace.postgres;

import static java.util.Objects.requireNonNull;

import io.vertx.mutiny.pgclient.PgConnection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// A connection that hears notifications, and that is replaced with no moment in between. It is for
/// one thread.
public final class Listener implements AutoCloseable {
  private final Database database;
  private final List<String> channels;
  private final BiConsumer<String, String> onNotice;
  private final Runnable onLost;
  private @Nullable PgConnection connection;
  private AtomicBoolean lost = new AtomicBoolean(true);
  private long openedAt;

  /// @param onNotice takes a channel and a payload, on an event loop
  public Listener(
      Database database,
      List<String> channels,
      BiConsumer<String, String> onNotice,
      Runnable onLost) {
    this.database = database;
    this.channels = channels;
    this.onNotice = onNotice;
    this.onLost = onLost;
  }

  public void listen() {
    var _ = with(_ -> true);
  }

  /// Runs statements on the connection, whose commits do not wait for the disk. If it is new, the
  /// one before it stays open until they have run.
  public <T> T with(Function<Sql, T> work) {
    PgConnection former = connection;
    try {
      if (lost.get() || System.nanoTime() - openedAt > Database.CONNECTION_LIFETIME.toNanos()) {
        open();
      }
      return work.apply(Sql.on(() -> requireNonNull(connection), database.errors()));
    } catch (RuntimeException e) {
      close();
      throw e;
    } finally {
      if (former != null && !former.equals(connection)) {
        former.closeAndForget();
      }
    }
  }

  @Override
  public void close() {
    lost.set(true);
    if (connection != null) {
      connection.closeAndForget();
      connection = null;
    }
  }

  private void open() {
    PgConnection next = database.connect(Map.of("synchronous_commit", "off"));
    var nextLost = new AtomicBoolean();
    lost.set(true);
    connection = next;
    lost = nextLost;
    openedAt = System.nanoTime();

    next.closeHandler(() -> {
      if (!nextLost.getAndSet(true)) {
        onLost.run();
      }
    });
    next.notificationHandler(notice -> onNotice.accept(notice.getChannel(), notice.getPayload()));
    database.errors().await(next.query("LISTEN " + String.join("; LISTEN ", channels)).execute());
  }
}
