package dev.tailrace.replica;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Signal;
import dev.tailrace.group.Registry;
import dev.tailrace.monitor.ReplicaStatus;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.store.Lease;
import dev.tailrace.store.ReplicaStore;
import dev.tailrace.store.StoredSource;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jboss.logging.Logger;

/// This instance among the others: each second it expels the dead, and starts and stops sources
/// until it runs its [Shares].
public final class Replica implements AutoCloseable {
  private static final Logger LOG = Logger.getLogger(Replica.class);
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  /// @param self whether it is the one that answers
  public record Report(String name, boolean self, long ageSeconds, List<String> sources) {}

  private final Registry registry;
  private final ReplicaStore store;
  private final List<Database> logins;
  private final ReplicaStatus status;
  private final Presence presence;
  private final Routing routing;
  private final Alarm alarm = new Alarm();
  private final Signal closing = new Signal();
  private final Thread thread = Thread.ofVirtual().name("replica").unstarted(this::run);
  private volatile Shares shares = new Shares(List.of(), List.of());

  /// @param sqlLogin the home database, under the login that statements and tasks run as
  public Replica(Registry registry, Database sqlLogin, ReplicaStatus status) {
    this.registry = registry;
    this.store = new ReplicaStore(registry.home().database().sql());
    this.logins = List.of(registry.home().database(), sqlLogin);
    this.status = status;
    this.routing = new Routing(registry);
    this.presence =
        new Presence(
            registry.home(),
            registry.budget()::usedHere,
            payload -> {
              if (payload.isEmpty()) {
                alarm.ring();
              } else {
                routing.calls.heard(payload);
              }
            },
            alarm::ring);
  }

  public Routing routing() {
    return routing;
  }

  /// Joins, and takes the sources that are free. After a failure it may be called again.
  public void start() {
    if (!presence.isMember()) {
      presence.join(registry.files());
    }
    registry.stampSources();
    round();
    routing.calls.start();
    thread.start();
  }

  public List<Report> reports() {
    Shares seen = shares;
    return seen.members().stream()
        .map(member ->
            new Report(
                member.name(),
                member.id().equals(Sessions.OWN),
                member.age().toSeconds(),
                seen.sources().stream()
                    .filter(source -> member.id().equals(source.runBy()))
                    .map(StoredSource::name)
                    .toList()))
        .toList();
  }

  /// Takes no more sources.
  public void stop() {
    closing.raise();
    thread.interrupt();
    Signal.join(thread);
  }

  /// Gives up the lease, once the sources have stopped.
  @Override
  public void close() {
    routing.calls.close();
    presence.close();
  }

  private void run() {
    while (alarm.sleep(INTERVAL) && !closing.isRaised()) {
      try {
        round();
        status.condition().clear();
      } catch (RuntimeException e) {
        if (!closing.isRaised()) {
          status.condition().report(e);
        }
      }
    }
  }

  private void round() {
    if (!presence.isMember()) {
      status
          .condition()
          .note(
              "LEASE",
              "Another replica has expelled this one, which was silent for too long. It stands by again.");
      registry.running().forEach(source -> registry.release(source, false));
      presence.join(registry.files());
    }
    for (UUID dead : store.expel()) {
      logins.forEach(login -> Sessions.end(login, dead));
      store.remove(dead).await().atMost(Lease.LENGTH);
    }
    synchronized (registry) {
      Map<String, UUID> wanted = look().wanted();
      boolean moved = false;
      for (StoredSource source : shares.sources()) {
        moved |= settle(source, Sessions.OWN.equals(wanted.get(source.name())));
      }
      List<String> own =
          (moved ? look() : shares)
              .sources().stream()
                  .filter(source -> Sessions.OWN.equals(source.runBy()))
                  .map(StoredSource::name)
                  .toList();
      registry.running().stream()
          .filter(source -> !own.contains(source))
          .forEach(source -> registry.release(source, false));
      registry.takeOver(own);
    }
  }

  /// Says whether the source has changed hands.
  private boolean settle(StoredSource source, boolean wanted) {
    if (wanted && source.runBy() == null) {
      store.acquire(source);
      return true;
    }
    UUID heir = registry.isFailing(source.name()) ? shares.newcomerFor(source).orElse(null) : null;
    if ((!wanted || heir != null) && Sessions.OWN.equals(source.runBy())) {
      LOG.infof("Source %s is handed to another replica.", source.name());
      registry.release(source.name(), true);
      store.release(source.name(), heir);
      return true;
    }
    return false;
  }

  private Shares look() {
    shares = new Shares(store.members(), registry.readSources());
    registry
        .budget()
        .setUsedElsewhere(
            shares.members().stream()
                .filter(member -> !member.id().equals(Sessions.OWN))
                .mapToLong(ReplicaStore.Member::budgetUsed)
                .sum());
    status.seen(
        shares.members().size(),
        shares.sources().stream().filter(source -> source.runBy() == null).count());
    return shares;
  }
}
