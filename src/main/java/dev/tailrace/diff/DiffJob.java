package dev.tailrace.diff;

import dev.tailrace.capture.Backoff;
import dev.tailrace.change.Change;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.Signal;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.event.ChangeData;
import dev.tailrace.group.GroupInlet;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// One job on this instance: a virtual thread that compares, and one that tells the home database
/// that it still does.
final class DiffJob {
  private static final Logger LOG = Logger.getLogger(DiffJob.class);
  private static final Duration PULSE = Duration.ofSeconds(1);

  private final long id;
  private final DiffJobRequest request;
  private final DiffJobStore store;
  private final DiffJobOutput output;
  private final Signal cancelled = new Signal();
  private final Signal ended = new Signal();
  private volatile long rowsRead;
  private volatile @Nullable Diff diff;

  DiffJob(long id, DiffJobRequest request, DiffJobStore store) {
    this.id = id;
    this.request = request;
    this.store = store;
    this.output = new DiffJobOutput(store, id);
  }

  /// Returns when the job has ended.
  void run(Vertx vertx, DiffJobSides sides, GroupInlet inlet) {
    var result = new CompletableFuture<Summary>();
    Thread worker =
        Thread.ofVirtual()
            .name("diff-" + id)
            .start(() -> {
              try {
                result.complete(compare(vertx, sides, inlet));
              } catch (RuntimeException | Error e) {
                result.completeExceptionally(e);
              } finally {
                ended.raise();
              }
            });
    while (!ended.await(PULSE)) {
      if (!isWanted()) {
        cancelled.raise();
        if (diff instanceof Diff open) {
          open.close();
        }
        worker.interrupt();
        Signal.join(worker);
      }
    }
    // Whoever stops trying leaves the job to be given up for dead.
    var backoff = new Backoff();
    while (!store(result) && !cancelled.await(backoff.next())) {}
  }

  /// Takes effect within a second.
  void cancel() {
    cancelled.raise();
  }

  private Summary compare(Vertx vertx, DiffJobSides sides, GroupInlet inlet) {
    try (Diff opened =
        Diff.open(
            vertx, sides.resolve(request.old()), sides.resolve(request.now()), request.options())) {
      diff = opened;
      LongConsumer progress = rows -> rowsRead = rows;
      return switch (request.goal()) {
        case DiffJobRequest.Goal.Apply() -> opened.apply(progress);
        case DiffJobRequest.Goal.Script() -> kept(opened.script(output, progress));
        case DiffJobRequest.Goal.Changes() -> kept(opened.run(lines(opened.schema()), progress));
        case DiffJobRequest.Goal.Send(String group) -> {
          var events =
              new DiffJobEvents(inlet, group, opened.schema().differingFrom(opened.oldName()));
          Summary found = opened.run(events, progress);
          events.flush();
          yield found;
        }
      };
    }
  }

  private Consumer<Difference> lines(TableSchema table) {
    var data = new ChangeData(table);
    var ordinal = new AtomicLong();
    return difference -> {
      if (!output.isTruncated()) {
        output.addLine(
            data.json(
                new Change(
                    difference.operation(),
                    table,
                    Transaction.NONE,
                    ordinal.incrementAndGet(),
                    difference.before(),
                    difference.after())));
      }
    };
  }

  private Summary kept(Summary found) {
    output.flush();
    return found;
  }

  private boolean isWanted() {
    try {
      return !cancelled.isRaised() && store.renew(id, rowsRead);
    } catch (Failure _) {
      // The home database may be back in time.
      return true;
    }
  }

  private boolean store(CompletableFuture<Summary> result) {
    try {
      if (result.isCompletedExceptionally()) {
        store.fail(id, explain(result.exceptionNow()));
      } else {
        store.finish(id, rowsRead, result.resultNow(), output.isTruncated());
      }
      return true;
    } catch (Failure _) {
      return false;
    }
  }

  private String explain(Throwable error) {
    if (cancelled.isRaised()) {
      return "The instance that ran it was stopped.\nStart it again.";
    }
    if (error instanceof Failure || error instanceof Rejection) {
      return String.valueOf(error.getMessage());
    }
    LOG.errorf(error, "Diff %d failed.", id);
    return "It failed with " + error.getClass().getSimpleName() + ".\nThe service's log has more.";
  }
}
