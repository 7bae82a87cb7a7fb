package dev.tailrace.capture;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Change;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import dev.tailrace.change.Transaction;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableReader;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/// Lets changes that are not in a source's log in among those that are. Each batch goes to one
/// consumer as the transaction of a mark of its own (see [Splice]), so the log waits for no more
/// than that batch.
public final class Inlet {
  /// How long a batch waits for the source to be read.
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private static final Duration POLL = Duration.ofMillis(2);

  /// @param ended the end of the connection to the log over which it was handed on
  private record Handed(Checkpoint end, Signal ended) {}

  private record Request(
      String consumer,
      Function<Transaction, List<Change>> changes,
      long bytes,
      CompletableFuture<Handed> handed) {}

  final Alarm alarm = new Alarm();
  private final Queue<Request> waiting = new ConcurrentLinkedQueue<>();
  private final SourceLog log;
  private final FanOut fanOut;

  Inlet(SourceLog log, FanOut fanOut) {
    this.log = log;
    this.fanOut = fanOut;
  }

  /// Returns once the consumer has made the changes durable. After a failure it may have them or
  /// not.
  ///
  /// @param changes at least one, numbered from 1 in the transaction that it is given
  public void send(
      ChangeConsumer consumer, Function<Transaction, List<Change>> changes, long bytes) {
    Handed handed = hand(new Request(consumer.name(), changes, bytes, new CompletableFuture<>()));
    while (true) {
      boolean durable =
          consumer.durable().filter(reached -> !handed.end().isAfter(reached)).isPresent();
      // Reading the log again does not bring these changes back, so what is durable after that says
      // nothing of them.
      if (handed.ended().await(durable ? Duration.ZERO : POLL)) {
        throw interrupted();
      }
      if (durable) {
        return;
      }
      if (!consumer.equals(fanOut.routes().consumers.get(consumer.name()))
          || consumer.intake() != ChangeConsumer.Intake.OPEN) {
        throw Failure.passing(
            "The %s has been dropped, or can store no more events.\ntailrace status says why."
                .formatted(consumer.name()));
      }
    }
  }

  /// Hands on what waits, on a thread that is interrupted when the connection to the log ends.
  Duration round(Splice splice, Signal ended) {
    while (!ended.isRaised() && waiting.poll() instanceof Request request) {
      try (TableReader reader = log.tables();
          Splice.Stop stop = splice.mark(reader).get()) {
        Checkpoint end =
            stop.send(
                request.consumer(),
                request.changes().apply(stop.transaction),
                request.bytes(),
                false);
        request.handed().complete(new Handed(end, ended));
      } catch (RuntimeException e) {
        request.handed().completeExceptionally(ended.isRaised() ? interrupted() : e);
        if (e instanceof Failure failure && failure.kind() == Failure.Kind.GAP) {
          throw e;
        }
      }
    }
    return PATIENCE;
  }

  private Handed hand(Request request) {
    waiting.add(request);
    alarm.ring();
    try {
      Uni<Handed> handed = Uni.createFrom().completionStage(request.handed());
      return handed
          .ifNoItem()
          .after(PATIENCE)
          .recoverWithUni(() ->
              waiting.remove(request)
                  ? Uni.createFrom()
                      .failure(
                          Failure.passing(
                              "The group's source is not being read here.\ntailrace status says why."))
                  : handed)
          .await()
          .indefinitely();
    } finally {
      waiting.remove(request);
    }
  }

  private static Failure interrupted() {
    return Failure.passing(
        "The source's log was interrupted before the events were known to be durable.");
  }
}
