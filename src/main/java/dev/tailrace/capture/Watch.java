package dev.tailrace.capture;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSelection;
import dev.tailrace.monitor.SourceStatus;
import dev.tailrace.source.LogReader;
import dev.tailrace.source.SourceLog;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// Looks after a source while its log is read: new tables, clashing DDL, and the server's needs.
final class Watch {

  private static final Duration INTERVAL = Duration.ofSeconds(5);
  private static final Duration LONGEST = Duration.ofSeconds(30);

  /// While a table waits for its lock, each try may queue the application's statements for a
  /// moment.
  private static final Duration RETRY = Duration.ofSeconds(1);

  /// A large catalog is read less often, so that the watch takes at most this part of the time.
  private static final int DUTY_CYCLE = 20;

  /// What the last round found, for which version of the [Routes].
  private record Outcome(long version, List<TableName> waiting) {}

  /// Rung when the selected tables change.
  final Alarm alarm = new Alarm();

  private final SourceLog log;
  private final FanOut fanOut;
  private final SourceStatus status;
  private Set<String> warned = Set.of();
  private long releasedVersion = -1;
  private boolean covered;
  private volatile Outcome outcome = new Outcome(-1, List.of());

  Watch(SourceLog log, FanOut fanOut, SourceStatus status) {
    this.log = log;
    this.fanOut = fanOut;
    this.status = status;
  }

  /// The quick checks. Returns the time until they are due again.
  Duration guard(LogReader reader) {
    reader.inspect();
    status.retained(log.retainedBytes());
    return INTERVAL;
  }

  /// The tables, which may take long. Returns the time until the next round.
  Duration round(Enrolment enrolment) {
    long start = System.nanoTime();
    Routes routes = fanOut.routes();
    SourceLog.Coverage coverage = log.cover(routes.selection);
    if (releasedVersion != routes.version && log.release(routes.selection)) {
      releasedVersion = routes.version;
    }
    enrolment.update(routes);
    Map<TableName, String> incomplete = log.incomplete(routes.selection::matches);
    routes.consumers.values().stream()
        .filter(consumer -> !consumer.acceptsOmissions())
        .forEach(consumer ->
            omissionIn(incomplete, consumer.tables())
                .map(Failure::refused)
                .ifPresent(consumer::stop));
    coverage.warnings().stream()
        .filter(warning -> !warned.contains(warning))
        .forEach(warning -> status.note("WARNING", warning));
    warned = Set.copyOf(coverage.warnings());

    // A table that appears later and has to wait does not make the others uncaptured.
    covered |= coverage.waiting().isEmpty();
    if (covered) {
      status.capturing();
    }
    outcome = new Outcome(routes.version, coverage.waiting());
    long rest =
        Math.clamp((System.nanoTime() - start) * DUTY_CYCLE, INTERVAL.toNanos(), LONGEST.toNanos());
    return coverage.waiting().isEmpty() ? Duration.ofNanos(rest) : RETRY;
  }

  /// Stands in for a round while the log is not read because no table is selected.
  void coverNothing() {
    Routes routes = fanOut.routes();
    if (routes.selection.patterns().isEmpty() && outcome.version() != routes.version) {
      status.capturing();
      outcome = new Outcome(routes.version, List.of());
    }
  }

  /// Whether a round has dealt with that version of the routes, and left none of these tables
  /// waiting.
  boolean hasCovered(long version, TableSelection tables) {
    Outcome last = outcome;
    return last.version() >= version && last.waiting().stream().noneMatch(tables::matches);
  }

  /// Why one of these tables cannot be delivered in full, if that is so.
  static Optional<String> omissionIn(Map<TableName, String> incomplete, TableSelection tables) {
    return incomplete.entrySet().stream()
        .filter(table -> tables.matches(table.getKey()))
        .findFirst()
        .map(table ->
            "Not every change to %s would be sent: %s.\nMake those changes in the application, or give the group cascades: ignore."
                .formatted(table.getKey(), table.getValue()));
  }

  static void requireWhole(SourceLog log, TableSelection tables) {
    omissionIn(log.incomplete(tables::matches), tables)
        .ifPresent(why -> {
          throw Failure.invalid(why);
        });
  }
}
