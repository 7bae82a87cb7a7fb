package dev.tailrace.replica;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Signal;
import dev.tailrace.postgres.Listener;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.store.Home;
import dev.tailrace.store.Lease;
import dev.tailrace.store.ReplicaStore;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/// Renews this replica's lease, and hears the others, on one connection. It has a thread of the
/// operating system's, so that no busy virtual thread can make it late.
final class Presence implements AutoCloseable {
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final Duration RETRY = Duration.ofMillis(200);

  private final Lease lease;
  private final LongSupplier budgetUsed;
  private final Runnable onExpelled;
  private final Listener listener;
  private final Alarm alarm = new Alarm();
  private final Thread thread = Thread.ofPlatform().daemon().name("lease").unstarted(this::run);
  private volatile boolean member;

  Presence(Home home, LongSupplier budgetUsed, Consumer<String> onNotice, Runnable onExpelled) {
    this.lease = home.lease();
    this.budgetUsed = budgetUsed;
    this.onExpelled = onExpelled;
    this.listener =
        new Listener(
            home.database(),
            List.of(ReplicaStore.CHANNEL),
            (_, payload) -> onNotice.accept(payload),
            alarm::ring);
  }

  boolean isMember() {
    return member;
  }

  /// Starts afresh, with no source.
  synchronized void join(Map<String, String> files) {
    long asked = System.nanoTime();
    member =
        listener.with(sql -> {
          var store = new ReplicaStore(sql);
          store.remove(Sessions.OWN).await().atMost(Lease.LENGTH);
          store.join(name(), files);
          return true;
        });
    lease.renewed(asked);
    if (thread.getState() == Thread.State.NEW) {
      thread.start();
    }
  }

  /// Tells the others at once, if the home answers. Otherwise they see the connection end.
  @Override
  public void close() {
    thread.interrupt();
    Signal.join(thread);
    try (listener) {
      if (member) {
        var _ =
            listener.with(sql ->
                new ReplicaStore(sql)
                    .remove(Sessions.OWN)
                    .replaceWith(true)
                    .await()
                    .atMost(INTERVAL));
      }
    } catch (RuntimeException _) {
      // The lease runs out.
    }
  }

  private void run() {
    while (alarm.sleep(renew() ? INTERVAL : RETRY)) {}
  }

  private synchronized boolean renew() {
    long asked = System.nanoTime();
    try {
      if (member && listener.with(sql -> new ReplicaStore(sql).renew(budgetUsed.getAsLong()))) {
        lease.renewed(asked);
      } else {
        member = false;
        lease.lost();
        onExpelled.run();
      }
      return true;
    } catch (RuntimeException _) {
      return false; // The sources report a home that is down.
    }
  }

  /// In Kubernetes, the pod's.
  private static String name() {
    return (System.getenv().getOrDefault("HOSTNAME", "process")
        + " "
        + ProcessHandle.current().pid());
  }
}
