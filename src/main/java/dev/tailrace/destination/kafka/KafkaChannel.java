package dev.tailrace.destination.kafka;

import dev.tailrace.change.Failure;
import dev.tailrace.destination.Channel;
import dev.tailrace.event.EventBatch;
import io.smallrye.mutiny.Uni;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.stream.Collectors;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;

/// Sends one group's batches through a producer that may be shared.
///
/// All that concerns only this group and may take long, such as finding or creating a topic, is
/// done on the channel's virtual thread. A batch then crosses to the producer's sending thread
/// once, and is encoded there. When the producer is stopped over another group's record, the
/// channel carries on with the next producer, and its caller notices nothing.
final class KafkaChannel implements Channel {

  private final Route route;
  private final boolean setAside;
  private final KafkaFailures failures;
  private final KafkaRecords records;
  private final Cluster cluster;
  private final boolean ownProducer;
  private final Topics topics;
  private final Outbox outbox = new Outbox();
  private final CompletableFuture<Boolean> reached = new CompletableFuture<>();
  private final Thread thread = Thread.ofVirtual().name("kafka-channel").unstarted(this::run);
  private volatile @Nullable Writer writer;

  private KafkaChannel(Route route, ProducerSettings settings, Terms terms) {
    this.route = route;
    this.setAside = terms.setAside();
    this.failures = new KafkaFailures(route, settings);
    this.records = new KafkaRecords(route);
    this.cluster = Cluster.join(settings);
    this.ownProducer = cluster.claimOwnProducer();
    this.topics = new Topics(cluster.admin(), route.options(), failures);
  }

  static KafkaChannel open(Route route, ProducerSettings settings, Terms terms) {
    var channel = new KafkaChannel(route, settings, terms);
    channel.thread.start();
    return channel;
  }

  /// Asks the brokers only for what exists.
  static Uni<Void> check(Route route, ProducerSettings settings) {
    var failures = new KafkaFailures(route, settings);
    var admin = new TopicAdmin(settings);
    boolean needsTopic = route.topic().isFixed() && !route.options().create();
    CompletableFuture<?> answer =
        needsTopic ? admin.partitionsOf(route.topic().text()) : admin.reach();
    return Uni.createFrom()
        .completionStage(answer)
        .replaceWithVoid()
        .onFailure()
        .transform(error ->
            switch (error) {
              case TimeoutException _ -> failures.unreachable();
              case UnknownTopicOrPartitionException _ -> failures.missing(route.topic().text());
              default -> failures.explain(error, null);
            })
        .eventually(() -> {
          Thread.startVirtualThread(admin::close);
        });
  }

  @Override
  public Uni<Void> probe() {
    return Uni.createFrom().completionStage(reached::copy).replaceWithVoid();
  }

  @Override
  public Uni<Receipt> send(EventBatch batch) {
    return Uni.createFrom()
        .emitter(receipt -> {
          if (outbox.add(new Sending(this, batch, receipt)) instanceof Failure failure) {
            receipt.fail(failure);
          }
        });
  }

  @Override
  public String diagnose() {
    boolean connected = writer instanceof Writer current && current.isConnected();
    return (connected ? failures.stuck() : failures.unreachable()).getMessage();
  }

  @Override
  public void close() {
    end(Failure.passing("The channel is closed."));
  }

  boolean setsAside() {
    return setAside;
  }

  KafkaFailures failures() {
    return failures;
  }

  KafkaRecords records() {
    return records;
  }

  Outbox outbox() {
    return outbox;
  }

  void acknowledged(Sending sending) {
    outbox.remove(sending);
    route.standing().suspect = false;
  }

  /// Ends the channel over a record of its own that has cost a producer its life.
  void blame(Failure failure) {
    route.standing().suspect = true;
    end(failure);
  }

  private void end(Failure failure) {
    if (outbox.end(failure) instanceof List<Sending> unacknowledged) {
      if (writer instanceof Writer current && outbox.hasHanded()) {
        route.standing().abandoned = outbox.settled(current);
      }
      thread.interrupt();
      reached.completeExceptionally(failure);
      unacknowledged.forEach(sending -> sending.fail(failure));
    }
  }

  private void run() {
    try {
      reach();
      while (!outbox.hasEnded()) {
        // On a shared producer, each group has one batch encoded in its turn.
        List<Sending> next = outbox.await(ownProducer ? Integer.MAX_VALUE : 1);
        if (writer instanceof Writer current && current.isStopped()) {
          current.closed().get();
          outbox.rewind();
          writer = null;
        } else if (!next.isEmpty() && prepare(topicsOf(next)) instanceof Writer ready) {
          route.standing().abandoned.get();
          handOver(next, ready);
        }
      }
    } catch (ExecutionException e) {
      end(
          e.getCause() instanceof TimeoutException
              ? failures.unreachable()
              : failures.explain(e, null));
    } catch (InterruptedException | RuntimeException e) {
      end(failures.explain(e, null));
    } finally {
      if (ownProducer && writer instanceof Writer own) {
        own.stop();
      }
      cluster.leave(ownProducer);
    }
  }

  private void reach() throws InterruptedException, ExecutionException {
    if (route.topic().isFixed()) {
      prepare(Set.of(route.topic().text()));
    } else {
      cluster.admin().reach().get();
    }
    reached.complete(true);
  }

  private Set<String> topicsOf(List<Sending> batches) {
    return batches.stream()
        .flatMap(sending -> records.topicsOf(sending.batch()).stream())
        .collect(Collectors.toSet());
  }

  /// @return a producer that can send to the topics without waiting, or null to try again
  private @Nullable Writer prepare(Set<String> names)
      throws InterruptedException, ExecutionException {
    Writer chosen = choose(Sizing.of(topics.use(names), !ownProducer));
    if (chosen == null) {
      return null;
    }
    chosen.awaitOpen();
    try {
      chosen.learn(names);
      return chosen;
    } catch (ExecutionException | KafkaException e) {
      if (e instanceof TimeoutException || e.getCause() instanceof TimeoutException) {
        topics.forget();
      } else if (!chosen.isStopped()) {
        throw e;
      }
      return null;
    }
  }

  /// To keep order, the channel moves to another producer only when the last holds nothing of it.
  ///
  /// @return null if the last was stopped meanwhile
  private @Nullable Writer choose(Sizing sizing) throws InterruptedException, ExecutionException {
    Writer last = writer;
    Writer shared = ownProducer ? null : cluster.sharedWriter(sizing, route.standing().suspect);
    if (last != null) {
      if (ownProducer ? last.sizing().equals(sizing) : last.equals(shared)) {
        return last;
      }
      outbox.settled(last).get();
      if (last.isStopped()) {
        return null;
      }
      if (ownProducer) {
        last.stop();
      }
    }
    writer = shared == null ? cluster.ownWriter(route.group(), sizing) : shared;
    return writer;
  }

  private void handOver(List<Sending> batches, Writer to)
      throws InterruptedException, ExecutionException {
    try {
      to.run(producer -> encode(batches, to, producer));
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Failure || !to.isStopped()) {
        outbox.settled(to).get(); // What came before the failure is still delivered.
        throw e;
      }
      outbox.wake(); // If none of its records is in flight, no callback will.
    }
  }

  private void encode(List<Sending> batches, Writer to, Producer<byte[], byte[]> producer) {
    for (int i = 0; i < batches.size() && outbox.handOver() instanceof Sending next; i++) {
      next.handTo(to, producer);
    }
    if (ownProducer && batches.getLast().batch().urgent() && !outbox.hasWaiting()) {
      producer.flush();
    }
  }
}
