package dev.tailrace.destination.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.Producer;

/// The topics whose leaders one producer knows.
final class Leaders {
  /// Well within the time for which the producer remembers an unused topic.
  private static final Duration REMEMBERED = Duration.ofMinutes(1);

  private final Map<String, Long> lastUsed = new ConcurrentHashMap<>();

  /// Has the producer find them now, rather than while it sends. It asks ten times a second at
  /// most, so new topics are asked for side by side.
  void learn(Producer<byte[], byte[]> producer, Set<String> topics)
      throws InterruptedException, ExecutionException {
    long now = System.nanoTime();
    var lookUps = new ArrayList<Callable<Object>>();
    for (String topic : topics) {
      if (lastUsed.put(topic, now) instanceof Long before && now - before < REMEMBERED.toNanos()) {
        producer.partitionsFor(topic);
      } else {
        lookUps.add(() -> producer.partitionsFor(topic));
      }
    }
    if (!lookUps.isEmpty()) {
      try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
        for (var lookUp : threads.invokeAll(lookUps)) {
          lookUp.get();
        }
      }
    }
  }
}
