package dev.tailrace.faults;

import dev.tailrace.testing.KafkaBroker;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;

/// Two replicas, each with cables of its own to the source and to the home, and a broker. One group
/// delivers at least once and one exactly once, and a task copies `history` through a stream.
public final class Deployment implements AutoCloseable {
  static final List<String> GROUPS = List.of("plain", "once");

  public final Source source = new Source();
  final PostgresServer homeServer = new PostgresServer();
  public final TestDatabase home = homeServer.newDatabase();
  public final KafkaBroker kafka = new KafkaBroker(KafkaBroker.QUICK);
  public final Map<String, Topic> topics =
      GROUPS.stream()
          .collect(Collectors.toMap(name -> name, name -> kafka.newTopic(name, Map.of())));
  public final TailraceProcess[] replicas = new TailraceProcess[2];

  /// The replicas share a file, and so the source's address.
  final Cable toSource = new Cable(() -> source.database().port());

  final List<Cable> toHome = List.of(new Cable(home::port), new Cable(home::port));

  private final StringBuilder logs = new StringBuilder();
  private final List<String> jvmFlags;

  public Deployment(List<String> jvmFlags) {
    this.jvmFlags = jvmFlags;
    start(0).awaitReady();
    start(1).awaitReady();
    SqlCalls.run(
        replicas[0],
        """
        CREATE TABLE seen (n bigint);
        CREATE STREAM news ON TABLE shop.public.history;
        CREATE TASK note_news SUSPEND_TASK_AFTER_NUM_FAILURES = 0 WHEN SYSTEM$STREAM_HAS_DATA('news')
          AS INSERT INTO seen SELECT n FROM news;
        ALTER TASK note_news RESUME;
        """);
  }

  /// Starts a replica, in place of any that had its number.
  TailraceProcess start(int replica) {
    if (replicas[replica] != null) {
      replicas[replica].close();
      logs.append("--- replica ").append(replica).append('\n').append(replicas[replica].log());
    }
    String yaml =
        """
        backlog: {budget: 3MB}
        sources: {shop: {url: '%s'}}
        groups:
          plain: {source: shop, tables: [public.accounts, public.stock], destination: '%s'}
          once: {source: shop, tables: [public.accounts, public.stock], destination: '%s', exactly-once: true}
        """
            .formatted(
                new TestDatabase(toSource.port(), source.database().name()).url(),
                topics.get("plain").url(),
                topics.get("once").url());
    replicas[replica] =
        new TailraceProcess(
            new TestDatabase(toHome.get(replica).port(), home.name()).url(), yaml, jvmFlags);
    return replicas[replica];
  }

  /// Asks each replica in turn, until one has done it.
  void insist(String request, String body) {
    var turn = new AtomicInteger();
    await(
        request,
        () -> replicas[turn.getAndIncrement() % 2].api().call(request, body).status() < 300);
  }

  /// Meanwhile it starts again any replica that has ended, as Kubernetes would. One ends if the
  /// home is down while it starts.
  void await(String what, Callable<Boolean> condition) {
    Awaitility.await(what)
        .atMost(Duration.ofMinutes(4))
        .pollInterval(Duration.ofMillis(100))
        .pollInSameThread()
        .ignoreExceptions()
        .until(() -> {
          IntStream.range(0, 2)
              .filter(at -> !replicas[at].process().isAlive())
              .forEach(this::start);
          return condition.call();
        });
  }

  public String logs() {
    return logs + "--- replica 0\n" + replicas[0].log() + "--- replica 1\n" + replicas[1].log();
  }

  @Override
  public void close() {
    Stream.of(replicas).filter(Objects::nonNull).forEach(TailraceProcess::close);
    toSource.close();
    toHome.forEach(Cable::close);
    kafka.close();
    homeServer.close();
    source.close();
  }
}
