package dev.tailrace.task;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Signal;
import dev.tailrace.monitor.TaskStatus;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Listener;
import dev.tailrace.stream.SqlSessions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/// Plans the graphs that are due and hands runs to workers, on a virtual thread of its own. It
/// knows nothing that the home database does not, so every replica runs one.
public final class Scheduler implements AutoCloseable {

  private static final String STREAMS = "tailrace_streams";
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Duration PRUNE_INTERVAL = Duration.ofMinutes(10);

  private final Database home;
  private final TaskStatus status;
  private final Agenda agenda;
  private final RunTable runs;
  private final Workers workers;
  private final Triggers triggers;

  /// Hears of new changes in streams and of other replicas' plans. One that is missed costs at most
  /// a second.
  private final Listener notifications;

  private final Alarm alarm = new Alarm();
  private final Signal closing = new Signal();
  private final Thread thread = Thread.ofVirtual().name("tasks").unstarted(this::loop);
  private long tidiedAt = System.nanoTime() - TICK.toNanos();
  private long prunedAt = System.nanoTime() - PRUNE_INTERVAL.toNanos();

  public Scheduler(Database home, SqlSessions sessions, TaskStatus status) {
    this.home = home;
    this.status = status;
    this.agenda = new Agenda(home.sql());
    this.runs = new RunTable(home.sql());
    this.workers = new Workers(sessions, status.workers(), alarm, closing);
    this.triggers = new Triggers(workers, root -> advance(root, true));
    this.notifications =
        new Listener(
            home,
            List.of("tailrace_tasks", STREAMS),
            (channel, _) -> {
              if (!channel.equals(STREAMS) || triggers.changesArrived()) {
                alarm.ring();
              }
            },
            () -> {});
  }

  /// For when the home database has been migrated.
  public void start() {
    thread.start();
  }

  public TaskOperations operations() {
    return new TaskOperations(home, alarm, closing);
  }

  @Override
  public void close() {
    closing.raise();
    alarm.ring();
    Signal.join(thread);
    workers.close();
  }

  private void loop() {
    try (notifications) {
      while (!closing.isRaised()) {
        try {
          Duration pause = pass();
          status.scheduler().clear();
          var _ = alarm.sleep(pause);
        } catch (RuntimeException e) {
          status.scheduler().report(e);
          notifications.close();
          var _ = closing.await(TICK);
        }
      }
    }
  }

  /// Does what is due, and returns how long nothing else will be.
  private Duration pass() {
    workers.closeOldSessions();
    List<Agenda.Root> roots = agenda.roots();
    tidy(roots);
    if (roots.isEmpty()) {
      notifications.close();
    } else {
      notifications.listen();
    }
    roots.stream().filter(Agenda.Root::needsPlan).forEach(root -> advance(root, false));
    List<Agenda.Queued> queue =
        roots.stream().anyMatch(root -> root.running() || root.needsPlan())
            ? agenda.queue()
            : List.of();
    for (Agenda.Queued queued : queue) {
      if (!queued.dueIn().isPositive()) {
        var _ = workers.offer(queued.run(), Execution.of(runs, status, queued.run()));
      }
    }
    triggers.probe(roots);
    return Stream.of(
            roots.stream().map(Agenda.Root::dueIn),
            queue.stream().map(Agenda.Queued::dueIn),
            Stream.of(triggers.nextIn()))
        .flatMap(times -> times)
        .filter(Duration::isPositive)
        .min(Comparator.naturalOrder())
        .orElse(TICK);
  }

  private void advance(Agenda.Root root, boolean triggered) {
    var plans = new ArrayList<Plan>();
    home.inTransaction(
        sql -> new Planning(sql, root.id()).advance(triggered).ifPresent(plans::add));
    for (Plan plan : plans) {
      if (plan.suspends()) {
        status.suspended(root.name(), plan.progress().failures());
      }
      alarm.ring();
    }
  }

  private void tidy(List<Agenda.Root> roots) {
    long now = System.nanoTime();
    if (now - tidiedAt >= TICK.toNanos()) {
      tidiedAt = now;
      status.setSuspendedByErrors(agenda.suspendedByErrors());
      if (roots.stream().anyMatch(Agenda.Root::running)) {
        runs.recover();
      }
    }
    if (now - prunedAt >= PRUNE_INTERVAL.toNanos()) {
      prunedAt = now;
      runs.prune();
    }
  }
}
