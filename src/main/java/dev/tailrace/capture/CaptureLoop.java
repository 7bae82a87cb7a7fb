package dev.tailrace.capture;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.change.Signal;
import dev.tailrace.monitor.SourceStatus;
import dev.tailrace.source.LogReader;
import dev.tailrace.source.Source;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.postgres.BorrowedSlot;
import dev.tailrace.store.Lease;
import dev.tailrace.store.Ownership;
import dev.tailrace.store.SourceStore;
import dev.tailrace.store.StoredSource;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// Reads one source, session after session, through every outage, until it is stopped.
final class CaptureLoop {

  private static final Logger LOG = Logger.getLogger(CaptureLoop.class);

  /// A failure after this long is a new one, and is retried at once.
  private static final Duration STABLE = Duration.ofSeconds(5);

  private static final Duration FIRST_TABLE_POLL = Duration.ofMillis(50);

  private final String name;
  private final Source source;
  private final SourceLog log;
  private final StoredTables tables;
  private final FanOut fanOut;
  private final Watch watch;
  private final SnapshotDesk desk;
  private final Inlet inlet;
  private final SourceStore store;
  private final SourceStatus status;
  private final Signal stopping = new Signal();
  private final Thread thread;
  private volatile @Nullable Signal session;

  /// Ends what the former owner has left, and is null once it has.
  private @Nullable Runnable evict;

  CaptureLoop(
      String name,
      Source source,
      SourceLog log,
      StoredTables tables,
      FanOut fanOut,
      Watch watch,
      SnapshotDesk desk,
      Inlet inlet,
      SourceStore store,
      SourceStatus status,
      Runnable evict) {
    this.evict = evict;
    this.inlet = inlet;
    this.desk = desk;
    this.name = name;
    this.source = source;
    this.log = log;
    this.tables = tables;
    this.fanOut = fanOut;
    this.watch = watch;
    this.store = store;
    this.status = status;
    this.thread = Thread.ofVirtual().name("capture-" + name).unstarted(this::run);
  }

  void start() {
    thread.start();
  }

  void stop() {
    stopping.raise();
    if (session instanceof Signal running) {
      running.raise();
    } else {
      thread.interrupt();
    }
  }

  boolean isStopping() {
    return stopping.isRaised();
  }

  void awaitStopped() {
    Signal.join(thread);
  }

  private void run() {
    var backoff = new Backoff();
    do {
      Instant began = Instant.now();
      try {
        own();
      } catch (RuntimeException e) {
        if (stopping.isRaised()) {
          LOG.infof(
              "Source %s stopped without a last checkpoint. Some events may come again.", name);
        } else {
          status.failed(e);
        }
      }
      if (began.plus(STABLE).isBefore(Instant.now())) {
        backoff.reset();
      }
    } while (!stopping.await(backoff.next()));
  }

  private void own() {
    source.checkServer();
    if (evict != null) {
      evict.run();
      evict = null;
    }
    status.retained(log.retainedBytes());
    if (store.find(name).map(StoredSource::stoppedBecause).orElse(null) instanceof String gap) {
      throw withMend(name, gap);
    }
    if (!awaitFirstTable()) {
      return;
    }
    log.requireUnread();
    Ownership ownership = store.claim(name);
    tables.load(store.tables(name));
    tables.writeAs(ownership);
    try {
      capture(ownership, resume(ownership));
    } catch (Failure failure) {
      if (failure.kind() != Failure.Kind.GAP) {
        throw failure;
      }
      // The evidence may pass, as when a restored log grows beyond the checkpoint again.
      ownership.stop(failure.getMessage());
      throw withMend(name, failure.getMessage());
    }
  }

  /// A borrowed slot holds changes from the start, which reading it for nobody would throw away.
  ///
  /// @return false if the source is stopped meanwhile
  private boolean awaitFirstTable() {
    if (store
        .find(name)
        .filter(
            stored -> stored.progress() == null && BorrowedSlot.ofLog(stored.logName()).isPresent())
        .isEmpty()) {
      return true;
    }
    while (fanOut.routes().selection.patterns().isEmpty()) {
      watch.coverNothing();
      if (stopping.await(FIRST_TABLE_POLL)) {
        return false;
      }
    }
    return true;
  }

  private StoredSource.Progress resume(Ownership ownership) {
    if (ownership.source().progress() instanceof StoredSource.Progress progress) {
      Position position = progress.checkpoint().position();
      long furthest = furthest(ownership, progress);
      var verified =
          new StoredSource.Progress(
              log.verify(progress.history(), position.commit(), furthest), progress.checkpoint());
      if (!verified.equals(progress)) {
        ownership.checkpoint(verified, Map.of());
        status.note(
            "FAILOVER",
            "It has failed over with nothing lost, and is now " + verified.history() + ".");
      }
      return verified;
    }
    SourceLog.Start start = log.open();
    var position = new Position(ownership.source().epoch(), start.commit(), 0);
    var progress =
        new StoredSource.Progress(start.history(), new Checkpoint(position, start.micros()));
    ownership.checkpoint(progress, Map.of());
    return progress;
  }

  private long furthest(Ownership ownership, StoredSource.Progress progress) {
    return Stream.concat(Stream.of(progress.checkpoint()), ownership.consumers().values().stream())
        .mapToLong(each -> each.position().commit())
        .reduce(fanOut.furthest(progress.checkpoint().position().epoch()), Math::max);
  }

  private void capture(Ownership ownership, StoredSource.Progress progress) {
    Lease lease = store.lease();
    FanOut.Entrance entrance = fanOut.resume(progress.checkpoint(), ownership.consumers());
    var splice =
        new Splice(
            (batch, only) -> {
              lease.require();
              return entrance.offer(batch, only);
            },
            desk.touched);

    var enrolment = new Enrolment(ownership.subscriptions(), tables, desk);
    var ended = new Signal();
    session = ended;
    try {
      if (!stopping.isRaised()) {
        LogReader reader =
            log.read(
                new SourceLog.Resume(
                    progress.history(), progress.checkpoint(), furthest(ownership, progress)));
        var checkpointer = new Checkpointer(ownership, progress, fanOut, reader);
        var running = new CaptureSession(reader, fanOut, checkpointer, ended);
        running.repeat(new Alarm(), () -> watch.guard(reader));
        running.repeat(
            watch.alarm,
            () -> {
              lease.require();
              return watch.round(enrolment);
            });
        running.repeat(
            desk.alarm,
            new Snapshots(desk, log, tables, fanOut, splice, checkpointer, ownership)::round);
        running.repeat(inlet.alarm, () -> inlet.round(splice, ended));
        running.run(
            fanOut.furthest(progress.checkpoint().position().epoch()),
            batch -> {
              status.scanned(batch);
              return splice.pass(batch);
            });
      }
    } finally {
      session = null;
    }
  }

  static Failure withMend(String source, String gap) {
    return Failure.gap(
        gap
            + "\nRun tailrace recover %s --resnapshot to send its tables again, or tailrace recover %1$s --accept-gap to go on without what is missing."
                .formatted(source));
  }
}
