package dev.tailrace.destination.kafka;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.DescribeClusterOptions;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListConsumerGroupOffsetsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/// Looks up and creates one cluster's topics. A producer cannot do the looking up: it waits for a
/// missing topic, and has a broker that allows it create one.
final class TopicAdmin {

  private static final int LOOK_UP_MILLIS = 5000;
  private static final int CREATE_MILLIS = 30_000;
  private static final int LOOK_UPS_AT_ONCE = 500;

  /// The controller refuses a request for more than 10,000 partitions.
  private static final int CREATIONS_AT_ONCE = 50;

  private final ProducerSettings settings;
  private final Coalescer<Boolean, Boolean> pings = new Coalescer<>(1, _ -> ping());
  private final Coalescer<String, Integer> lookUps =
      new Coalescer<>(LOOK_UPS_AT_ONCE, this::describe);
  private final Coalescer<NewTopic, Boolean> creations =
      new Coalescer<>(CREATIONS_AT_ONCE, this::createAll);
  private @Nullable Admin admin;
  private boolean closed;

  TopicAdmin(ProducerSettings settings) {
    this.settings = settings;
  }

  CompletableFuture<Boolean> reach() {
    return pings.ask(true);
  }

  CompletableFuture<Integer> partitionsOf(String topic) {
    return lookUps.ask(topic);
  }

  CompletableFuture<Boolean> create(NewTopic topic) {
    return creations.ask(topic);
  }

  /// A consumer group's offsets, once no transaction has any pending.
  KafkaFuture<Map<TopicPartition, OffsetAndMetadata>> offsetsOf(String group) {
    return admin()
        .listConsumerGroupOffsets(group, new ListConsumerGroupOffsetsOptions().requireStable(true))
        .partitionsToOffsetAndMetadata();
  }

  /// This may wait for a login that is under way.
  synchronized void close() {
    closed = true;
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }

  private Function<Boolean, KafkaFuture<Boolean>> ping() {
    var nodes =
        admin().describeCluster(new DescribeClusterOptions().timeoutMs(LOOK_UP_MILLIS)).nodes();
    return _ -> nodes.thenApply(_ -> true);
  }

  private Function<String, KafkaFuture<Integer>> describe(Set<String> topics) {
    var answers =
        admin()
            .describeTopics(topics, new DescribeTopicsOptions().timeoutMs(LOOK_UP_MILLIS))
            .topicNameValues();
    return topic ->
        requireNonNull(answers.get(topic)).thenApply(found -> found.partitions().size());
  }

  private Function<NewTopic, KafkaFuture<Boolean>> createAll(Set<NewTopic> topics) {
    var answers =
        admin().createTopics(topics, new CreateTopicsOptions().timeoutMs(CREATE_MILLIS)).values();
    return topic -> requireNonNull(answers.get(topic.name())).thenApply(_ -> true);
  }

  /// Making the client resolves names and may fetch a token, so it is put off until here.
  private synchronized Admin admin() {
    if (closed) {
      throw Failure.passing("The channel is closed.");
    }
    if (admin == null) {
      admin = Admin.create(settings.forAdmin());
    }
    return admin;
  }
}
