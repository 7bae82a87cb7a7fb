package dev.tailrace.capture;

import dev.tailrace.change.Failure;
import dev.tailrace.change.TableSelection;
import dev.tailrace.monitor.SourceStatus;
import dev.tailrace.source.Source;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.store.SourceStore;
import dev.tailrace.store.StoredSource;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/// An enabled source, and what its consumers may ask of it. Methods may wait, and are for virtual
/// threads.
public final class Capture {

  private static final Duration POLL = Duration.ofMillis(5);

  /// How long a source may fail, or a consumer lag, before a caller is told so.
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private final SourceDefinition definition;
  private final URI address;
  private final Source source;
  private final SourceStore store;
  private final SourceStatus status;
  private final StoredTables tables = new StoredTables();
  private final SourceLog log;
  private final FanOut fanOut = new FanOut(tables);
  private final Watch watch;
  private final SnapshotDesk snapshots;
  private final Inlet inlet;
  private final CaptureLoop loop;

  Capture(
      SourceDefinition definition,
      StoredSource registered,
      Source source,
      SourceStore store,
      SourceStatus status,
      Runnable evict) {
    this.definition = definition;
    this.address = registered.address();
    this.source = source;
    this.store = store;
    this.status = status;
    this.log = source.log(registered.logName(), tables);
    this.watch = new Watch(log, fanOut, status);
    this.snapshots = new SnapshotDesk(store.snapshots(definition.name()), log, tables);
    this.inlet = new Inlet(log, fanOut);
    this.loop =
        new CaptureLoop(
            definition.name(),
            source,
            log,
            tables,
            fanOut,
            watch,
            snapshots,
            inlet,
            store,
            status,
            evict);
    tables.reportOmissionsTo((table, what, rows) -> {
      if (rows) {
        fanOut.routes().followers.forEach(follower -> follower.lostRows(table.id(), what));
      }
      snapshots.store.offer(table.id(), what);
      status.note("OMITTED", SnapshotDesk.offer(table.presentName(), what, "GROUP"));
    });
  }

  public SnapshotDesk snapshots() {
    return snapshots;
  }

  public Inlet inlet() {
    return inlet;
  }

  public SourceLog log() {
    return log;
  }

  public TableRegistry tables() {
    return tables;
  }

  public SourceDefinition definition() {
    return definition;
  }

  /// The start of its events' `source`.
  public URI address() {
    return address;
  }

  public SourceStatus status() {
    return status;
  }

  /// Whether disabling it has begun.
  public boolean isStopping() {
    return loop.isStopping();
  }

  /// Starts to read. A table that no consumer selects by now leaves the log.
  public void start() {
    loop.start();
  }

  /// Fails unless every one of these tables can be captured. Changes nothing.
  public void checkTables(TableSelection selection, boolean acceptOmissions) {
    log.checkTables(selection, true);
    if (!acceptOmissions) {
      Watch.requireWhole(log, selection);
    }
  }

  /// Changes a consumer's tables between two batches.
  public void reselect(Runnable change) {
    fanOut.reselect(change);
    watch.alarm.ring();
  }

  public void attach(List<? extends ChangeConsumer> consumers) {
    fanOut.attach(consumers);
    watch.alarm.ring();
  }

  public void detach(ChangeConsumer consumer) {
    fanOut.detach(consumer);
    watch.alarm.ring();
  }

  /// Returns once every change that is committed to these tables from then on will be delivered,
  /// which takes as long as the transactions that are open on them.
  public void awaitCaptured(TableSelection selection) {
    long version = fanOut.routes().version;
    Instant patientUntil = Instant.now().plus(PATIENCE);
    while (!watch.hasCovered(version, selection)) {
      if (loop.isStopping()
          || (patientUntil.isBefore(Instant.now()) && status.problem().isPresent())) {
        throw Failure.passing(
            "The change is saved, but takes effect only when the source works again. "
                + status.problem().orElse("It is stopping."));
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
  }

  /// Whether these consumers, within a few seconds, make durable all that has been committed so
  /// far.
  public boolean catchesUp(List<? extends ChangeConsumer> consumers) {
    long end = log.end();
    Instant patientUntil = Instant.now().plus(PATIENCE);
    while (!consumers.stream().allMatch(consumer -> fanOut.hasPassed(consumer, end))) {
      if (patientUntil.isBefore(Instant.now())) {
        return false;
      }
      LockSupport.parkNanos(POLL.toNanos());
    }
    return true;
  }

  /// Begins to drain.
  void stop() {
    loop.stop();
  }

  void awaitStopped() {
    loop.awaitStopped();
    source.close();
  }

  /// Fails, with the source still running, unless it can be reached.
  void checkReachable() {
    status.retained(log.retainedBytes());
  }

  /// Stops for good, and removes all that was set up in the source. A failure leaves it stopped,
  /// and the call may be repeated.
  void remove() {
    loop.stop();
    loop.awaitStopped();
    tables.load(store.tables(definition.name()));
    tables.writeAs(store.claim(definition.name()));
    var backoff = new Backoff();
    Instant patientUntil = Instant.now().plus(PATIENCE.multipliedBy(4));
    while (!log.drop()) {
      if (patientUntil.isBefore(Instant.now())) {
        var failure =
            Failure.passing(
                "The source %s is stopped and its groups are dropped, but its slot or a table is in use. Disable it again later."
                    .formatted(definition.name()));
        status.failed(failure);
        throw failure;
      }
      LockSupport.parkNanos(backoff.next().toNanos());
    }
    store.drop(definition.name());
    source.close();
  }
}
