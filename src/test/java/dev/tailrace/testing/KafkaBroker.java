package dev.tailrace.testing;

import java.lang.ProcessBuilder.Redirect;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import kafka.Kafka;
import kafka.tools.StorageTool;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.awaitility.Awaitility;

/// A real Kafka broker in a process of its own, on a loopback port.
public final class KafkaBroker implements AutoCloseable {

  public static final int PARTITIONS = 4;

  /// For tests and the demo, where a quick start counts for more than top speed.
  public static final List<String> QUICK =
      List.of("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1");

  private final Path folder = Machine.folder("kafka");
  private final int port = Machine.freePort();
  private final AtomicInteger topics = new AtomicInteger();
  private final List<String> jvmFlags;
  private final Path settings;
  private final Admin admin;
  private Process process;

  public KafkaBroker(List<String> jvmFlags) {
    this(jvmFlags, "", "");
  }

  /// @param moreListeners each with a comma in front
  public KafkaBroker(List<String> jvmFlags, String moreListeners, String moreSettings) {
    this.jvmFlags = jvmFlags;
    this.settings =
        Machine.write(
            folder.resolve("server.properties"),
            """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://127.0.0.1:%d,CONTROLLER://127.0.0.1:%d%s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@127.0.0.1:%2$d
            log.dirs=%s
            num.partitions=%d
            offsets.topic.replication.factor=1
            offsets.topic.num.partitions=1
            transaction.state.log.replication.factor=1
            transaction.state.log.min.isr=1
            transaction.state.log.num.partitions=1
            broker.session.timeout.ms=3000
            broker.heartbeat.interval.ms=500
            log.segment.delete.delay.ms=0
            log.cleaner.dedupe.buffer.size=4194304
            %s
            """
                .formatted(
                    port,
                    Machine.freePort(),
                    moreListeners,
                    folder.resolve("data"),
                    PARTITIONS,
                    moreSettings));
    this.admin =
        Admin.create(Map.of("bootstrap.servers", address(), "reconnect.backoff.max.ms", "100"));
    start();
  }

  /// The broker's process: formats its storage the first time, then serves.
  public static void main(String[] arguments) {
    if (!Files.exists(Path.of(arguments[0]).resolveSibling("data"))) {
      StorageTool.execute(
          new String[] {"format", "-t", Uuid.randomUuid().toString(), "-c", arguments[0]},
          System.out);
    }
    Kafka.main(arguments);
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public Admin admin() {
    return admin;
  }

  public Topic newTopic() {
    return newTopic("topic" + topics.incrementAndGet(), Map.of());
  }

  public Topic newTopic(String name, Map<String, String> topicSettings) {
    var topic = new NewTopic(name, PARTITIONS, (short) 1).configs(topicSettings);
    Machine.unchecked(() -> admin.createTopics(List.of(topic)).all().get());
    return new Topic(this, name);
  }

  /// The codecs of a topic's batches, as the producer sent them.
  public Set<String> compressions(String topic) {
    var codecs = new HashSet<String>();
    for (int partition = 0; partition < PARTITIONS; partition++) {
      Path log = folder.resolve("data", topic + "-" + partition, "0".repeat(20) + ".log");
      MemoryRecords.readableRecords(
              ByteBuffer.wrap(Machine.unchecked(() -> Files.readAllBytes(log))))
          .batches()
          .forEach(batch -> codecs.add(batch.compressionType().name));
    }
    return codecs;
  }

  long size(List<TopicPartition> partitions) {
    var latest =
        partitions.stream()
            .collect(Collectors.toMap(partition -> partition, _ -> OffsetSpec.latest()));
    return Machine.unchecked(() -> admin.listOffsets(latest).all().get()).values().stream()
        .mapToLong(end -> end.offset())
        .sum();
  }

  public void start() {
    var arguments = new ArrayList<>(jvmFlags);
    arguments.add("-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider");
    arguments.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            getClass().getName(),
            settings.toString()));
    Path log = folder.resolve("broker.log");
    process =
        Machine.start(
            new ProcessBuilder(Machine.java(arguments))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile())));
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .failFast(() -> {
          if (!process.isAlive()) {
            throw new AssertionError(Machine.read(log));
          }
        })
        .ignoreExceptions()
        .until(() -> !admin.describeCluster().nodes().get(1, TimeUnit.SECONDS).isEmpty());
  }

  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
    kill();
    Machine.delete(folder);
  }
}
