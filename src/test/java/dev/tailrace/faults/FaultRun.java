package dev.tailrace.faults;

import dev.tailrace.testing.Machine;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import dev.tailrace.testing.Topic;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/// A seeded series of faults, with schema changes and snapshots in between. The seed fixes the
/// faults and the statements, though not how they interleave.
final class FaultRun implements AutoCloseable {
  private final Deployment system = new Deployment(TailraceProcess.QUICK);
  private final Map<Fault, Integer> counts = new TreeMap<>();
  private final Map<String, Integer> stockSnapshots = new HashMap<>();
  private final Random random;
  private final Application application;
  private int schemaChanges;

  FaultRun(long seed) {
    this.random = new Random(seed);
    this.application = new Application(system.source::database, seed);
  }

  /// Each kind comes once before any comes again. Some faults strike before the service is over the
  /// last.
  void inflict(int faults, Set<Fault> kinds) {
    var first = new ArrayList<>(kinds);
    Collections.shuffle(first, random);
    List<Fault> weighted =
        kinds.stream().flatMap(kind -> Collections.nCopies(kind.weight, kind).stream()).toList();
    for (int done = 0; done < faults; done++) {
      Fault fault =
          done < first.size() ? first.get(done) : weighted.get(random.nextInt(weighted.size()));
      System.out.printf("%s fault %d: %s%n", Instant.now(), done + 1, fault);
      inflict(fault);
      counts.merge(fault, 1, Integer::sum);
      if (random.nextInt(3) == 0) {
        rest(500);
      } else {
        awaitFlow();
        meddle();
      }
    }
  }

  /// Lets everything arrive, prints the figures, and returns the violations.
  List<String> check() {
    application.close();
    TestDatabase source = system.source.database();
    String history = "SELECT count(*) || ' ' || sum(n) FROM ";
    var violations =
        new ArrayList<>(
            application.failures.stream().map(failure -> "a write failed: " + failure).toList());
    system.await("the snapshots", () -> pendingSnapshots() == 0);
    // A change that comes after all others in every partition.
    source.execute("UPDATE accounts SET stamp = DEFAULT");
    String end = source.text("SELECT pg_current_wal_lsn() - '0/0'");
    system.await(
        "the last change",
        () ->
            system.home.number(
                        "SELECT count(*) FROM tailrace.sources WHERE name = 'shop' AND commit_position >= "
                            + end)
                    == 1
                && system.home.number("SELECT count(*) FROM tailrace.backlog") == 0
                && system.home.number("SELECT count(*) FROM news") == 0);
    if (!system.home.text(history + "seen").equals(source.text(history + "history"))) {
      violations.add(
          "the stream gave %s, and history has %s"
              .formatted(system.home.text(history + "seen"), source.text(history + "history")));
    }
    System.out.printf(
        "%s, %d schema changes, snapshots of stock %s, %,d changes%n",
        counts, schemaChanges, stockSnapshots, source.number("SELECT count(*) FROM history"));
    for (String group : Deployment.GROUPS) {
      var checker =
          new Checker(
              source,
              system.topics.get(group),
              group.equals("once"),
              stockSnapshots.getOrDefault(group, 0));
      System.out.printf(
          "%s: %,d events, %,d duplicates%n", group, checker.events, checker.duplicates);
      checker.violations.forEach(violation -> violations.add(group + ", " + violation));
    }
    return violations;
  }

  @Override
  public void close() {
    Machine.write(Path.of("target/faults.log"), system.logs());
    system.close();
    application.close();
  }

  private void inflict(Fault fault) {
    int replica = random.nextInt(2);
    Cable cable = random.nextBoolean() ? system.toSource : system.toHome.get(replica);
    switch (fault) {
      case KILL_REPLICA -> system.start(replica);
      // Half of these outlast the lease.
      case FREEZE_REPLICA -> freeze(system.replicas[replica].process(), 14_000);
      case CRASH_SOURCE -> application.excusing(system.source::crash);
      case CRASH_HOME -> {
        system.homeServer.stop("immediate");
        system.homeServer.start();
      }
      case CRASH_BROKER -> {
        system.kafka.kill();
        system.kafka.start();
      }
      case FREEZE_BROKER -> freeze(system.kafka.process(), 7000);
      case PROMOTE_STANDBY -> {
        if (system.source.canFailOver()) {
          awaitFlow();
          system.source.awaitSlotOnStandby();
          application.excusing(system.source::failOver);
        }
      }
      case CUT_CONNECTIONS -> cable.cut();
      case STALL_CONNECTIONS -> {
        cable.stall(true);
        rest(8000);
        cable.stall(false);
      }
      case HALF_OPEN_CONNECTIONS -> cable.halfOpen(random.nextBoolean());
      case FILL_BACKLOG -> fillBacklog(Deployment.GROUPS.get(replica), random.nextBoolean());
    }
  }

  private void fillBacklog(String group, boolean crash) {
    system.insist("POST groups/" + group + "/pause", "");
    String since = system.home.text("SELECT now()");
    application.noteLength = 16_000;
    system.await(
        "a full backlog",
        () ->
            system.home.number("SELECT coalesce(sum(length(chunk)), 0) FROM tailrace.backlog")
                    > 2_000_000
                || system
                    .home
                    .text("SELECT now() > timestamptz '" + since + "' + '20 s'")
                    .equals("t"));
    rest(3000);
    application.noteLength = 32;
    if (crash) {
      system.start(random.nextInt(2));
    }
    system.insist("POST groups/" + group + "/resume", "");
  }

  private void freeze(ProcessHandle process, int mostMillis) {
    if (process.isAlive()) {
      Machine.signal(process, "STOP");
      rest(mostMillis);
      Machine.signal(process, "CONT");
    }
  }

  /// Changes the schema, or asks for a snapshot just before the next fault.
  private void meddle() {
    String group = Deployment.GROUPS.get(random.nextInt(2));
    switch (random.nextInt(4)) {
      case 0 ->
          system
              .source
              .database()
              .execute(
                  "ALTER TABLE accounts "
                      + List.of(
                              "ADD extra int",
                              "RENAME extra TO spare",
                              "ALTER spare TYPE bigint",
                              "DROP spare")
                          .get(schemaChanges++ % 4));
      case 1 -> snapshot(group, "accounts");
      case 2 -> {
        if (snapshot(group, "stock")) {
          stockSnapshots.merge(group, 1, Integer::sum);
        }
      }
      default -> {}
    }
    rest(300);
  }

  /// Whether one was begun. The home tells, since a reply may be lost.
  private boolean snapshot(String group, String table) {
    if (pendingSnapshots() > 0) {
      return false;
    }
    String newest =
        "SELECT coalesce(max(id), 0) FROM tailrace.snapshots WHERE state IN ('pending', 'done')";
    long before = system.home.number(newest);
    system.await(
        "a snapshot to begin",
        () ->
            system.home.number(newest) > before
                || system
                        .replicas[0]
                        .api()
                        .call(
                            "POST groups/" + group + "/snapshots",
                            "{'table': 'public." + table + "'}")
                        .status()
                    < 300);
    return true;
  }

  private long pendingSnapshots() {
    return system.home.number("SELECT count(*) FROM tailrace.snapshots WHERE state = 'pending'");
  }

  private void awaitFlow() {
    for (Topic topic : system.topics.values()) {
      var size = new AtomicLong(-1);
      system.await(
          "events on " + topic.name(),
          () -> {
            size.compareAndSet(-1, topic.size());
            return topic.size() > size.get() + 20;
          });
    }
  }

  private void rest(int mostMillis) {
    long millis = 1L + random.nextInt(mostMillis);
    Machine.unchecked(() -> new CountDownLatch(1).await(millis, TimeUnit.MILLISECONDS));
  }
}
