package dev.tailrace.task;

import static java.util.Objects.requireNonNull;

import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.stream.SqlSession;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/// Probes the `WHEN` of triggered tasks after new changes, and each second. Only the scheduler's
/// thread calls it, except for [#changesArrived].
final class Triggers {

  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private record Probed(long arrivals, long at) {}

  private final Workers workers;
  private final Consumer<Agenda.Root> fire;
  private final AtomicLong arrivals = new AtomicLong();
  private final Map<UUID, Probed> probed = new HashMap<>();
  private volatile boolean any;

  Triggers(Workers workers, Consumer<Agenda.Root> fire) {
    this.workers = workers;
    this.fire = fire;
  }

  /// Says whether any task may care.
  boolean changesArrived() {
    arrivals.incrementAndGet();
    return any;
  }

  /// Those that have waited longest go first, since there may be more of them than workers.
  void probe(List<Agenda.Root> roots) {
    List<Agenda.Root> triggered = roots.stream().filter(root -> root.trigger() != null).toList();
    any = !triggered.isEmpty();
    probed.keySet().retainAll(triggered.stream().map(Agenda.Root::id).collect(Collectors.toSet()));
    var now = new Probed(arrivals.get(), System.nanoTime());
    var never = new Probed(-1, now.at() - INTERVAL.toNanos());
    triggered.stream()
        .filter(root -> !root.running() && !root.dueIn().isPositive())
        .sorted(
            Comparator.comparingLong(root -> probed.getOrDefault(root.id(), never).at() - now.at()))
        .forEachOrdered(root -> {
          Probed last = probed.getOrDefault(root.id(), never);
          boolean due =
              last.arrivals() != now.arrivals() || now.at() - last.at() >= INTERVAL.toNanos();
          if (due && workers.offer(root.id(), session -> probe(session, root))) {
            probed.put(root.id(), now);
          }
        });
  }

  /// When the next probe is due without any news.
  Duration nextIn() {
    long now = System.nanoTime();
    return probed.values().stream()
        .map(last -> INTERVAL.minusNanos(now - last.at()))
        .filter(Duration::isPositive)
        .min(Comparator.naturalOrder())
        .orElse(INTERVAL);
  }

  private boolean probe(SqlSession session, Agenda.Root root) {
    if (mayHold(session, requireNonNull(root.trigger()))) {
      fire.accept(root);
    }
    return true;
  }

  /// A condition that fails starts a run, which fails in the same way and so shows in the history.
  private static boolean mayHold(SqlSession session, Agenda.Trigger trigger) {
    try {
      return "t"
          .equals(
              session
                  .rows(
                      "SET LOCAL statement_timeout = %d; SELECT set_config('search_path', %s, true); %s"
                          .formatted(
                              trigger.timeoutMillis(),
                              Sql.literal(trigger.searchPath()),
                              Definition.query(trigger.condition())))
                  .getLast()
                  .getFirst());
    } catch (SqlError _) {
      return true;
    }
  }
}
