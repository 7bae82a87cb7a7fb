package dev.tailrace.bench;

import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.MariaDbServer;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.RegistryStandIn;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.Topic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/// `mvn -q -Pbench`: Tailrace beside tuned Debezium. docs/performance.md has the method and the
/// options.
public final class Benchmark {

  private Benchmark() {}

  public static void main(String[] arguments) {
    var options =
        new HashMap<>(
            Map.of(
                "parts",
                "orders,narrow,wide,mariadb,takeover,latency,start,snapshot,destinations,outage,scale,growth,commits,streams,diff,diff-large,poll",
                "changed",
                "0,1,50",
                "places",
                "one,loopback,link",
                "targets",
                "all",
                "readers",
                "debezium,tailrace,tailrace-tuned",
                "rounds",
                "3",
                "scale",
                "1",
                "flags",
                ""));
    for (String argument : arguments) {
      String[] option = argument.split("=", 2);
      if (option.length < 2 || options.put(option[0], option[1]) == null) {
        throw new IllegalArgumentException("Unknown option " + argument);
      }
    }
    List<String> flags =
        list(options.get("flags")).stream().filter(flag -> !flag.isEmpty()).toList();
    List<Reader> readers =
        list(options.get("readers")).stream().map(name -> reader(name, flags)).toList();
    int rounds = Integer.parseInt(options.get("rounds"));
    double scale = Double.parseDouble(options.get("scale"));

    try (var postgres =
            new PostgresServer(
                "shared_buffers = 1GB", "max_wal_size = 20GB", "checkpoint_timeout = 1h");
        var kafka = new KafkaBroker(List.of("-Xms1g", "-Xmx1g"))) {
      System.out.printf(
          "%d cores, %s, Java %s, PostgreSQL %s%n",
          Runtime.getRuntime().availableProcessors(),
          System.getProperty("os.arch"),
          Runtime.version(),
          postgres.database("postgres").text("SHOW server_version"));
      if (!list(options.get("parts")).stream()
          .allMatch(part -> part.startsWith("diff") || part.equals("soak"))) {
        warmUp(kafka, scale);
      }
      for (String part : list(options.get("parts"))) {
        switch (part) {
          case "latency" -> new Latency(postgres, kafka, readers, rounds).measure();
          case "start" -> new Starts(postgres, kafka, readers, rounds).measure();
          case "destinations" ->
              new Destinations(postgres, targets(kafka, options.get("targets")), flags)
                  .measure(scale);
          case "outage" ->
              new Throughput(
                      postgres,
                      kafka,
                      List.of(
                          reader("tailrace-tuned", flags), reader("beside-a-dead-group", flags)),
                      rounds)
                  .measure(Workload.ORDERS.scaled(scale / 2));
          case "snapshot" ->
              new Throughput(postgres, kafka, readers, rounds)
                  .measure(Workload.ORDERS.snapshotOf((int) (1e6 * scale)));
          case "diff", "diff-large" ->
              new Diffs(postgres, rounds, list(options.get("places")))
                  .measure(
                      (int) (scale * (part.equals("diff") ? 1e6 : 1e7)),
                      list(options.get("changed")).stream().map(Integer::valueOf).toList());
          case "takeover" -> new Takeovers(postgres, kafka, rounds).measure();
          case "mariadb" -> {
            try (var server =
                new MariaDbServer("--innodb-buffer-pool-size=1G", "--innodb-log-file-size=1G")) {
              new Throughput(postgres, kafka, readers, rounds)
                  .measure(Workload.ORDERS.scaled(scale), new Origin.MariaDb(server));
            }
          }
          case "growth" -> new Growth(postgres, kafka).measure(scale);
          case "soak" -> new Soak().run(Duration.ofMinutes((long) (60 * scale)));
          case "commits" -> new CommitTimes(rounds).measure();
          case "poll" -> new Polls(postgres).measure(scale);
          case "scale" -> new Scale(postgres, kafka).measure(scale);
          case "streams" -> new Streams(postgres, rounds).measure(scale);
          default ->
              new Throughput(postgres, kafka, readers, rounds)
                  .measure(Workload.named(part).scaled(scale));
        }
      }
    }
    System.exit(0); // A registry has a thread of its own.
  }

  private static List<Target> targets(KafkaBroker kafka, String names) {
    var all = new ArrayList<>(KafkaTarget.all(kafka));
    all.add(new AmqpTarget());
    all.add(new HttpTarget());
    if (names.equals("all")) {
      return all;
    }
    return list(names).stream()
        .map(name ->
            all.stream()
                .filter(target -> target.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("Unknown target " + name)))
        .toList();
  }

  private static Reader reader(String name, List<String> flags) {
    Supplier<ProcessBuilder> launcher =
        () -> TailraceProcess.launcher(TailraceProcess.DISTRIBUTION, flags);
    return switch (name) {
      case "debezium" -> new DebeziumReader();
      case "tailrace" -> new TailraceReader(name, TailraceProcess::bareJar, false);
      case "tailrace-tuned" -> new TailraceReader(name, launcher, false);
      case "exactly-once" -> new TailraceReader(name, launcher, false, "exactly-once: true", null);
      case "format-debezium" ->
          new TailraceReader(
              name,
              launcher,
              false,
              "format: debezium\ntopic: {tombstones: false}",
              new DebeziumReader());
      case "registry-avro" -> {
        var registry = new RegistryStandIn(null);
        yield new TailraceReader(
            name,
            launcher,
            false,
            "format: avro\nregistry: {url: '" + registry.server().url("") + "'}",
            new RegistryForm(registry));
      }
      case "beside-a-dead-group" -> new TailraceReader(name, launcher, true);
      default -> throw new IllegalArgumentException("Unknown reader " + name);
    };
  }

  /// Otherwise the first reader would pay for the broker's compiling.
  private static void warmUp(KafkaBroker kafka, double scale) {
    Topic topic = kafka.newTopic("warm-up", Reader.BROKER_TIME);
    var settings =
        Map.<String, Object>of("bootstrap.servers", kafka.address(), "compression.type", "lz4");
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      for (int i = 0; i < 3_000_000 * Math.min(1, 10 * scale); i++) {
        var record = new ProducerRecord<>(topic.name(), "key " + i, ("value " + i).repeat(50));
        record.headers().add("content-type", new byte[20]);
        var _ = producer.send(record);
      }
    }
    topic.delete();
  }

  private static List<String> list(String text) {
    return List.of(text.split(",", -1));
  }
}
