package dev.tailrace.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.io.PrintStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.serialization.StringDeserializer;

/// `mvn -q -Pdemo`: a shop's orders flow from a real PostgreSQL through the packaged service into a
/// real Kafka broker. The standard output gets the events as read back from Kafka, and nothing
/// else.
public final class Demo {

  private static final Duration PACE = Duration.ofMillis(700);

  private Demo() {}

  public static void main(String[] arguments) {
    System.err.println("Starting PostgreSQL, Kafka and Tailrace...");
    var starting = CompletableFuture.supplyAsync(() -> new KafkaBroker(KafkaBroker.QUICK));
    try (var postgres = new PostgresServer();
        var kafka = starting.join();
        var warehouse = new HttpSink(request -> request.answer(202));
        var invoices =
            new HttpSink(
                request -> request.answer(request.text().contains(Shop.NO_ADDRESS) ? 422 : 202))) {
      TestDatabase shop = postgres.newDatabase();
      shop.execute(Shop.TABLES);
      Topic topic = kafka.newTopic("orders", Map.of());
      String config =
          TailraceProcess.oneGroup("public.orders", topic.url())
              + Shop.GROUPS.formatted(warehouse.url("/stock"), invoices.url("/invoices"));
      String token = UUID.randomUUID().toString();
      var environment = Map.of("TAILRACE_TOKEN", token);
      try (var tailrace =
          new TailraceProcess(shop.url(), config, TailraceProcess.QUICK, environment)
              .awaitReady()) {
        String made = tailrace.command(environment, "sql", "-c", Shop.TASKS);
        if (!made.startsWith("0")) {
          throw new IllegalStateException(made);
        }
        System.err.printf(
            "Console  %s/#token=%s%nDatabase %s%nTopic    %s%nCtrl-C ends the demo.%n",
            tailrace.address(), token, shop.url(), topic.url());
        trade(shop, topic, Duration.ofSeconds(Long.getLong("demo.seconds", 0)));
      }
    }
  }

  /// @param length zero for no end
  private static void trade(TestDatabase shop, Topic topic, Duration length) {
    var out = new PrintStream(System.out, true, UTF_8);
    Instant end = length.isZero() ? Instant.MAX : Instant.now().plus(length);
    try (var consumer = topic.consumer(new StringDeserializer())) {
      long printed = 0;
      for (int step = 0; step < Shop.DAY.size() || Instant.now().isBefore(end); step++) {
        shop.execute(Shop.DAY.get(step % Shop.DAY.size()), Shop.PICKING);
        Instant next = Instant.now().plus(PACE);
        while (Instant.now().isBefore(next)
            || (printed == 0 && Instant.now().isBefore(next.plusSeconds(30)))) {
          for (var record : consumer.poll(Duration.ofMillis(50))) {
            out.println(record.value());
            printed++;
          }
        }
      }
    }
  }
}
