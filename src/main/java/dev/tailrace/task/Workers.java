package dev.tailrace.task;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import dev.tailrace.monitor.Condition;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.stream.SqlSession;
import dev.tailrace.stream.SqlSessions;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;

/// A bounded number of virtual threads, each with a session, which is kept a while for the next
/// job.
final class Workers implements AutoCloseable {

  private static final int LIMIT = 8;
  private static final Duration PAUSE_AFTER_ERROR = Duration.ofSeconds(1);

  interface Job {
    /// Says whether the session is fit for another job.
    boolean run(SqlSession session);
  }

  private record Kept(SqlSession session, long openedAt) {
    boolean isOld() {
      return System.nanoTime() - openedAt > Database.CONNECTION_LIFETIME.toNanos();
    }
  }

  private final SqlSessions sessions;
  private final Condition condition;
  private final Alarm whenFree;
  private final Signal closing;
  private final Map<UUID, Thread> busy = new ConcurrentHashMap<>();
  private final Deque<Kept> idle = new ConcurrentLinkedDeque<>();
  private final Set<SqlSession> open = ConcurrentHashMap.newKeySet();

  Workers(SqlSessions sessions, Condition condition, Alarm whenFree, Signal closing) {
    this.sessions = sessions;
    this.condition = condition;
    this.whenFree = whenFree;
    this.closing = closing;
  }

  /// Starts a job, unless all workers are busy or one has a job with this key. For one thread.
  boolean offer(UUID key, Job job) {
    if (busy.size() >= LIMIT || busy.containsKey(key)) {
      return false;
    }
    Thread thread = Thread.ofVirtual().name("task").unstarted(() -> work(key, job));
    busy.put(key, thread);
    thread.start();
    return true;
  }

  void closeOldSessions() {
    for (Kept kept : List.copyOf(idle)) {
      if (kept.isOld() && idle.remove(kept)) {
        discard(kept.session());
      }
    }
  }

  /// Rolls back what is running, which the next scheduler to look will start again.
  @Override
  public void close() {
    open.forEach(this::discard);
    busy.values().forEach(Signal::join);
  }

  private void work(UUID key, Job job) {
    try {
      withSession(job);
      condition.clear();
    } catch (RuntimeException e) {
      if (!closing.isRaised()) {
        condition.report(
            e instanceof SqlError
                ? Failure.passing("Cannot run a task: " + Failure.causeOf(e) + ".")
                : e);
      }
      // Keeping the key keeps the job from being tried again at once.
      var _ = closing.await(PAUSE_AFTER_ERROR);
    } finally {
      busy.remove(key);
      whenFree.ring();
    }
  }

  private void withSession(Job job) {
    Kept kept =
        Objects.requireNonNullElseGet(
            idle.poll(), () -> new Kept(sessions.open(), System.nanoTime()));
    open.add(kept.session());
    boolean reusable = false;
    try {
      reusable = !closing.isRaised() && job.run(kept.session()) && !kept.isOld();
    } finally {
      if (reusable) {
        idle.push(kept);
      } else {
        discard(kept.session());
      }
    }
  }

  private void discard(SqlSession session) {
    if (open.remove(session)) {
      session.close();
    }
  }
}
