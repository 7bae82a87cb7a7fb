package dev.tailrace.destination.kafka;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Lz4;
import dev.tailrace.destination.Channel;
import dev.tailrace.event.EventBatch;
import io.smallrye.mutiny.Uni;
import io.smallrye.mutiny.subscription.UniEmitter;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/// Sends one group's batches exactly once.
///
/// Opening it fences every earlier producer of the group and settles that one's transaction. Only
/// then is the [Watermark] read, so it says exactly what a `read_committed` consumer has been
/// given, and whatever comes again, from the log or the backlog, is left out.
final class TransactionalChannel implements Channel {
  /// A transaction takes further batches for this long.
  private static final Duration LONGEST = Duration.ofMillis(100);

  /// How long it waits for one, while the source is catching up.
  private static final Duration LINGER = Duration.ofMillis(2);

  private record Pending(EventBatch batch, UniEmitter<? super Receipt> receipt) {}

  private record Session(Producer<byte[], byte[]> producer, Sizing sizing, Leaders leaders) {}

  static {
    Lz4.useNativeCode();
  }

  private final Route route;
  private final ProducerSettings settings;
  private final String id;
  private final KafkaFailures failures;
  private final KafkaRecords records;
  private final Cluster cluster;
  private final Topics topics;
  private final BlockingQueue<Pending> waiting = new LinkedBlockingQueue<>();
  private final CompletableFuture<Boolean> reached = new CompletableFuture<>();
  private final Thread thread =
      Thread.ofPlatform().daemon().name("kafka-transactions").unstarted(this::run);
  private volatile @Nullable Session session;
  private volatile @Nullable Failure ended;
  private Watermark watermark = Watermark.NONE;

  private TransactionalChannel(Route route, ProducerSettings settings, String id) {
    this.route = route;
    this.settings = settings;
    this.id = id;
    this.failures = new KafkaFailures(route, settings);
    this.records = new KafkaRecords(route);
    this.cluster = Cluster.join(settings);
    this.topics = new Topics(cluster.admin(), route.options(), failures);
  }

  /// @param id names both the producer's transactions and the consumer group
  static TransactionalChannel open(Route route, ProducerSettings settings, String id) {
    var channel = new TransactionalChannel(route, settings, id);
    channel.thread.start();
    return channel;
  }

  @Override
  public Uni<Void> probe() {
    return Uni.createFrom().completionStage(reached::copy).replaceWithVoid();
  }

  @Override
  public Uni<Receipt> send(EventBatch batch) {
    return Uni.createFrom()
        .emitter(receipt -> {
          waiting.add(new Pending(batch, receipt));
          if (ended instanceof Failure failure) {
            receipt.fail(failure);
          }
        });
  }

  @Override
  public String diagnose() {
    if (session == null) {
      return failures.unreachable().getMessage();
    }
    return reached.isDone()
        ? failures.stuck().getMessage()
        : route.place()
            + " does not begin transactions.\nCheck that it has as many brokers as transaction.state.log.replication.factor.";
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void run() {
    var taken = new LinkedHashMap<UniEmitter<? super Receipt>, @Nullable Receipt>();
    try {
      cluster.admin().reach().get();
      sessionFor(route.topic().isFixed() ? Set.of(route.topic().text()) : Set.of());
      reached.complete(true);
      while (true) {
        transact(waiting.take(), taken);
        taken.forEach(UniEmitter::complete);
        taken.clear();
      }
    } catch (ExecutionException | InterruptedException | RuntimeException | OutOfMemoryError e) {
      Failure failure =
          e.getCause() instanceof TimeoutException
              ? failures.unreachable()
              : failures.explain(e, null);
      ended = failure;
      reached.completeExceptionally(failure);
      taken.keySet().forEach(receipt -> receipt.fail(failure));
      waiting.forEach(pending -> pending.receipt().fail(failure));
    } finally {
      Thread.interrupted();
      endSession();
      cluster.leave(false);
    }
  }

  /// @param taken is given each batch that goes into the transaction, and its receipt
  private void transact(Pending first, Map<UniEmitter<? super Receipt>, @Nullable Receipt> taken)
      throws InterruptedException, ExecutionException {
    taken.put(first.receipt(), null);
    Session to = sessionFor(records.topicsOf(first.batch()));
    var transaction = new KafkaTransaction(records, failures, id, watermark);
    long start = System.nanoTime();
    try {
      for (Pending next = first; next != null; next = after(next, start)) {
        taken.put(next.receipt(), null);
        EventBatch batch = next.batch();
        Set<String> names = records.topicsOf(batch);
        topics.use(names);
        to.leaders().learn(to.producer(), names);
        taken.put(next.receipt(), transaction.add(batch, to.producer()));
      }
      transaction.commit(to.producer());
    } catch (KafkaException | Failure e) {
      Failure cause = requireNonNullElse(transaction.failure(), failures.explain(e, null));
      if (cause.kind() == Failure.Kind.REFUSED) {
        // The group stops, so no next producer would end it, and consumers would wait behind it.
        transaction.abort(to.producer());
      }
      throw cause;
    }
    watermark = transaction.watermark();
  }

  private @Nullable Pending after(Pending last, long start) throws InterruptedException {
    return System.nanoTime() - start > LONGEST.toNanos()
        ? null
        : waiting.poll(last.batch().urgent() ? 0 : LINGER.toNanos(), TimeUnit.NANOSECONDS);
  }

  private Session sessionFor(Set<String> names) throws InterruptedException, ExecutionException {
    Sizing sizing = Sizing.of(topics.use(names), false);
    if (session instanceof Session current && current.sizing().equals(sizing)) {
      return current;
    }
    endSession();
    Map<String, Object> properties =
        settings.forTransactions("tailrace-" + route.group(), sizing, id);
    var fresh = new Session(new KafkaProducer<>(properties), sizing, new Leaders());
    session = fresh;
    fresh.producer().initTransactions();
    watermark = Watermark.newest(cluster.admin().offsetsOf(id).get().values());
    return fresh;
  }

  private void endSession() {
    if (session instanceof Session last) {
      last.producer().close(Duration.ZERO);
    }
  }
}
