package dev.tailrace.destination.kafka;

import dev.tailrace.change.Lz4;
import io.smallrye.reactive.messaging.kafka.impl.ReactiveKafkaProducer;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;

/// One of SmallRye's producers, with its sending thread and its connections. It is stopped at the
/// first record that fails, which is the only way to keep later records from overtaking that one.
final class Writer {

  private static final int CLOSE_TIMEOUT_MILLIS = 2000;

  static {
    Lz4.useNativeCode();
  }

  private final Sizing sizing;
  private final CompletableFuture<ReactiveKafkaProducer<byte[], byte[]>> client;
  private final CompletableFuture<Boolean> closed = new CompletableFuture<>();
  private final AtomicBoolean stopped = new AtomicBoolean();
  private final AtomicBoolean halted = new AtomicBoolean();
  private final Leaders leaders = new Leaders();
  private volatile boolean clogged;

  Writer(Map<String, Object> settings, Sizing sizing) {
    this.sizing = sizing;
    // On a thread of its own, since interrupting the constructor would leak the producer.
    this.client =
        CompletableFuture.supplyAsync(
            () ->
                new ReactiveKafkaProducer<>(
                    settings,
                    "tailrace",
                    CLOSE_TIMEOUT_MILLIS,
                    false,
                    null,
                    null,
                    null,
                    (_, _) -> {}),
            Thread::startVirtualThread);
  }

  Sizing sizing() {
    return sizing;
  }

  void awaitOpen() throws InterruptedException, ExecutionException {
    try {
      client.get();
    } catch (ExecutionException e) {
      stop();
      throw e;
    }
  }

  void learn(Set<String> topics) throws InterruptedException, ExecutionException {
    leaders.learn(client.get().unwrap(), topics);
  }

  /// Runs a task on the sending thread, and waits for it.
  void run(Consumer<Producer<byte[], byte[]>> task)
      throws InterruptedException, ExecutionException {
    client.get().runOnSendingThread(task).subscribeAsCompletionStage().get();
  }

  boolean isConnected() {
    if (!client.isDone() || client.isCompletedExceptionally()) {
      return false;
    }
    var name =
        new MetricName(
            "connection-count",
            "producer-metrics",
            "",
            Map.of("client-id", client.join().getClientId()));
    return client.join().unwrap().metrics().get(name) instanceof Metric metric
        && metric.metricValue() instanceof Double count
        && count > 0;
  }

  /// For a record's callback: nothing more leaves the producer once this returns.
  void halt() {
    stop();
    if (halted.compareAndSet(false, true)) {
      client.join().unwrap().close(Duration.ZERO);
    }
  }

  /// For a buffer that has stayed full: the records that it still holds are the cause.
  void stopAsClogged() {
    clogged = true;
    stop();
  }

  /// Fails every record that is not acknowledged, soon. It does not wait.
  void stop() {
    if (stopped.compareAndSet(false, true)) {
      Thread.startVirtualThread(this::close);
    }
  }

  boolean isStopped() {
    return stopped.get();
  }

  boolean isClogged() {
    return clogged;
  }

  /// Completes once it is stopped and every record has had its callback.
  CompletableFuture<Boolean> closed() {
    return closed;
  }

  private void close() {
    try {
      client.join().unwrap().close(Duration.ZERO);
      closed.complete(true);
      client.join().close();
    } catch (RuntimeException _) {
      // It never opened, or its sending thread is still busy and will end by itself.
      closed.complete(true);
    }
  }
}
