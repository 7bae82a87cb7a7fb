package dev.tailrace.capture;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TableSelection;
import dev.tailrace.monitor.Monitor;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.source.Source;
import dev.tailrace.source.SourceLog;
import dev.tailrace.store.Home;
import dev.tailrace.store.StoredSource;
import io.vertx.mutiny.core.Vertx;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// The sources that this replica runs. Enabling takes two steps, so that a mistake leaves nothing
/// behind.
public final class Captures {

  /// A source that has passed its checks, and of which nothing has been changed.
  public record Checked(SourceDefinition definition, String logName) {}

  private final Vertx vertx;
  private final Home home;
  private final Credentials credentials;
  private final Monitor monitor;
  private final Map<String, Capture> enabled = new ConcurrentHashMap<>();

  public Captures(Vertx vertx, Home home, Credentials credentials, Monitor monitor) {
    this.vertx = vertx;
    this.home = home;
    this.credentials = credentials;
    this.monitor = monitor;
  }

  /// @param whole the tables that have to be logged in full
  /// @param stored the source in the home database, if it was enabled before
  public Checked check(
      SourceDefinition definition,
      TableSelection selection,
      TableSelection whole,
      @Nullable StoredSource stored) {
    definition.requireApartFrom(home);
    String logName = stored == null ? definition.newLogName() : stored.logName();
    var tables = new StoredTables();
    if (stored != null) {
      tables.load(home.sources().tables(stored.name()));
    }
    try (Source source = definition.connect(vertx, credentials, home)) {
      source.checkServer();
      SourceLog log = source.log(logName, tables);
      if (stored == null) {
        log.checkRoom();
      }
      // A table that came to match a wildcard was only a warning, and must not keep a restart down.
      log.checkTables(selection, stored == null);
      if (stored == null) {
        Watch.requireWhole(log, whole);
      }
    } catch (Failure failure) {
      // An enabled source that is down must not keep the others from starting.
      if (stored == null || failure.kind() != Failure.Kind.TRANSIENT) {
        throw failure;
      }
    }
    return new Checked(definition, logName);
  }

  /// Makes every check, also after one has failed, and closes the source.
  public static List<Finding> examine(
      Source source,
      SourceDefinition definition,
      TableSelection selection,
      TableSelection whole,
      @Nullable StoredSource stored,
      Home home) {
    var findings = new ArrayList<Finding>();
    var tables = new StoredTables();
    try (source) {
      definition.requireApartFrom(home);
      if (stored != null) {
        definition.requireSameKind(stored);
      }
      SourceLog log =
          source.log(stored == null ? definition.newLogName() : stored.logName(), tables);
      try {
        findings.addAll(source.examine());
      } catch (Failure failure) {
        if (stored == null) {
          findings.addAll(definition.firstSteps());
        }
        throw failure;
      }
      if (stored != null) {
        tables.load(home.sources().tables(stored.name()));
        findings.addAll(Finding.of(() -> verify(log, stored)));
        home.sources().snapshots(stored.name()).reports(null).stream()
            .filter(report -> report.offeredBecause() != null)
            .forEach(report ->
                findings.add(
                    new Finding(
                        true,
                        SnapshotDesk.offer(
                            report.table(),
                            report.offeredBecause(),
                            report.consumer().replaceFirst("^\\w+ ", "")))));
      }
      findings.addAll(log.examine(selection));
      findings.addAll(Finding.of(() -> Watch.requireWhole(log, whole)));
    } catch (Failure failure) {
      findings.add(new Finding(true, failure.getMessage()));
    }
    return findings;
  }

  private static void verify(SourceLog log, StoredSource stored) {
    try {
      if (stored.stoppedBecause() instanceof String gap) {
        throw Failure.gap(gap);
      }
      if (stored.progress() instanceof StoredSource.Progress progress && !log.isRead()) {
        long commit = progress.checkpoint().position().commit();
        log.verify(progress.history(), commit, commit);
      }
    } catch (Failure failure) {
      throw failure.kind() == Failure.Kind.GAP
          ? CaptureLoop.withMend(stored.name(), failure.getMessage())
          : failure;
    }
  }

  /// Adds the source to the home database, unless it is there.
  ///
  /// @param settings what defines it, unless the configuration file does
  public StoredSource register(
      Checked checked, @Nullable JsonNode settings, String file, @Nullable UUID owner) {
    try (Source source = checked.definition().connect(vertx, credentials, home)) {
      return home.sources()
          .register(
              checked.definition().name(),
              source.address(),
              checked.logName(),
              settings,
              file,
              owner);
    }
  }

  /// The capture of a registered source, which has yet to be started.
  public Capture add(SourceDefinition definition, StoredSource registered) {
    var capture =
        new Capture(
            definition,
            registered,
            definition.connect(vertx, credentials, home),
            home.sources(),
            monitor.addSource(definition.name()),
            () -> {
              if (registered.deposed() instanceof UUID former && !former.equals(Sessions.OWN)) {
                definition.database(credentials).evict(vertx, former);
              }
            });
    enabled.put(definition.name(), capture);
    return capture;
  }

  public Optional<Capture> find(String name) {
    return Optional.ofNullable(enabled.get(name));
  }

  public Collection<Capture> all() {
    return enabled.values();
  }

  /// Removes the source's slot and publication, restores its tables, and forgets it and its groups.
  ///
  /// @param beforehand run once the source is known to be reachable
  public void disable(Capture capture, Runnable beforehand) {
    capture.checkReachable();
    beforehand.run();
    capture.remove();
    forget(capture);
  }

  /// Stops reading, waits for what is in flight, and stores the last checkpoints.
  public void stop(Collection<Capture> these) {
    these.forEach(Capture::stop);
    these.forEach(Capture::awaitStopped);
  }

  public void forget(Capture capture) {
    enabled.remove(capture.definition().name());
    monitor.removeSource(capture.definition().name());
  }
}
