package dev.tailrace.stream;

import dev.tailrace.capture.Budget;
import dev.tailrace.capture.Capture;
import dev.tailrace.capture.ChangeConsumer;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import dev.tailrace.change.TableName;
import dev.tailrace.monitor.Condition;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.stream.SourceFeeds.Freshness;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// One source's changes on their way to its streams: a virtual thread that writes them, and does
/// the [Upkeep] in between.
final class Feed implements AutoCloseable {
  /// After a write, a trickle of changes gathers for this long, so that the feed's commits stay few
  /// beside the application's.
  private static final Duration GATHER = Duration.ofMillis(25);

  private static final Duration RETRY = Duration.ofMillis(500);

  /// How long a feed may fail before those who wait for it are told so.
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  /// Whether the last wait for it ran out.
  volatile boolean lagging;

  final Capture capture;
  final FeedInbox inbox;
  final Upkeep upkeep;

  /// Held by whoever makes a stream.
  final Lock making = new ReentrantLock();

  private final FeedStore store;
  private final Budget budget;
  private final Queue<Runnable> errands = new ConcurrentLinkedQueue<>();
  private final Thread thread;
  private final Signal closing = new Signal();
  private @Nullable ChangeWriter writer;
  private long countedBytes;
  private volatile long unstoredBytes;
  private volatile Instant troubledSince = Instant.MAX;

  /// @param tables the names under which its tracked tables are captured
  Feed(Capture capture, FeedStore store, Budget budget, List<TableName> tables) {
    this.capture = capture;
    this.store = store;
    this.budget = budget;
    this.inbox = new FeedInbox(store);
    this.upkeep = new Upkeep(capture, store, inbox, tables, freed -> count(-freed));
    this.thread =
        Thread.ofVirtual().name("feed-" + capture.definition().name()).unstarted(this::run);
  }

  void start() {
    capture.attach(List.of(inbox));
    thread.start();
  }

  boolean hasTables() {
    return !inbox.selection.patterns().isEmpty();
  }

  /// Waits until streams show all that has been committed so far, or cannot.
  Freshness catchUp(Instant deadline) {
    try {
      Long end = null;
      while (!isFailing()) {
        end = end == null ? capture.log().flush() : end;
        if (inbox.awaitSettled(end, GATHER)) {
          lagging = false;
          return Freshness.CURRENT;
        }
        if (unstoredBytes > 0 && inbox.intake() == ChangeConsumer.Intake.HOLDING) {
          return Freshness.HELD;
        }
        if (deadline.isBefore(Instant.now())) {
          lagging = true;
          break;
        }
      }
    } catch (Failure _) { // The source reports it.
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    return Freshness.BEHIND;
  }

  /// Runs a step between two writes.
  <T> T onThread(Function<ChangeWriter, T> step) {
    var result = new CompletableFuture<T>();
    errands.add(() -> {
      try {
        result.complete(step.apply(writer()));
      } catch (RuntimeException e) {
        discardWriter();
        result.completeExceptionally(e);
      }
    });
    inbox.alarm.ring();
    inbox.hurry.ring();
    return Uni.createFrom()
        .completionStage(result)
        .ifNoItem()
        .after(Duration.ofMinutes(5))
        .failWith(() -> Failure.passing("The source's change writer does not answer."))
        .await()
        .indefinitely();
  }

  /// The source is being disabled.
  void abandon() {
    close();
    store.breakOff(null, "its source was disabled");
    while (store.prune(0) > 0) {}
  }

  @Override
  public void close() {
    closing.raise();
    thread.interrupt();
    Signal.join(thread);
  }

  boolean isFailing() {
    return closing.isRaised()
        || capture.isStopping()
        || capture.status().problem().isPresent()
        || troubledSince.isBefore(Instant.now().minus(PATIENCE));
  }

  private void run() {
    while (!closing.isRaised()) {
      Duration rest = step();
      while (errands.poll() instanceof Runnable errand) {
        errand.run();
      }
      if (inbox.troubled ? closing.await(RETRY) : !inbox.alarm.sleep(rest)) {
        break;
      }
    }
    discardWriter();
    count(-countedBytes);
  }

  /// Returns the time until there is upkeep to do.
  private Duration step() {
    Condition condition = capture.status().streams();
    try {
      try {
        write();
      } catch (ChangeWriter.NoRoom e) {
        unstoredBytes = e.bytes;
        discardWriter();
        inbox.hold();
        condition.note(
            "BUDGET", "The budget is spent, so the source now keeps its log for its streams.");
        condition.report(
            Failure.passing(
                "The budget is spent, so the source keeps its log for its streams.\nConsume or drop the streams that are behind, or raise backlog.budget."));
      }
      if (inbox.intake() == ChangeConsumer.Intake.HOLDING && budget.hasAmpleRoom(unstoredBytes)) {
        inbox.askAgain();
      }
      noteTrouble(false);
      if (inbox.intake() == ChangeConsumer.Intake.OPEN) {
        unstoredBytes = 0;
        condition.clear();
      }
    } catch (RuntimeException e) {
      noteTrouble(true);
      report(e);
    }
    try {
      return upkeep.round(this::writer);
    } catch (RuntimeException e) {
      report(e);
      return RETRY;
    }
  }

  private void write() {
    FeedInbox.Work work = inbox.take();
    if (work.batches().isEmpty() && writer == null && !hasTables()) {
      inbox.written(work, false);
      return;
    }
    ChangeWriter open = writer();
    open.write(work.batches(), work.passed());
    inbox.written(work, open.isInsideTransaction());
    open.rest();
    if (!work.batches().isEmpty() && work.batches().getLast().live()) {
      inbox.hurry.sleep(GATHER);
    }
  }

  private void noteTrouble(boolean failed) {
    inbox.troubled = failed;
    troubledSince = failed ? Collections.min(List.of(troubledSince, Instant.now())) : Instant.MAX;
  }

  private void report(RuntimeException e) {
    discardWriter();
    if (!closing.isRaised()) {
      capture
          .status()
          .streams()
          .report(
              e instanceof SqlError refused
                  ? store
                      .home
                      .database()
                      .errors()
                      .explain(refused.error().state(), refused.error().message())
                  : e);
    }
  }

  private ChangeWriter writer() {
    if (writer == null) {
      writer = new ChangeWriter(store, budget, taken -> countedBytes += taken, upkeep);
      count(writer.storedBytes() - countedBytes);
    }
    return writer;
  }

  private void discardWriter() {
    if (writer != null) {
      writer.close();
      writer = null;
    }
  }

  private void count(long bytes) {
    budget.adjust(bytes);
    countedBytes += bytes;
  }
}
