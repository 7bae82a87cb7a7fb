package dev.tailrace.task;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import dev.tailrace.monitor.TaskStatus;
import dev.tailrace.postgres.Replies;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.stream.SqlSession;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/// Executes one run, whose effects, offsets and history row commit together.
///
/// The session holds an advisory lock for as long as the run is its own. Whoever finds that lock
/// free may schedule the run again, and the token keeps the two from both committing.
final class Execution {

  /// Errors that are not the task's: a stream that lags, a race that was lost, a server that stops.
  private static final Set<String> PASSING =
      Set.of(SqlSession.BEHIND, "40001", "40P01", "57P01", "57P02");

  private static final String QUERY_CANCELED = "57014";
  private static final Duration WATCH_INTERVAL = Duration.ofSeconds(1);
  private static final SecureRandom KEYS = new SecureRandom();

  private final RunTable runs;
  private final TaskStatus status;
  private final SqlSession session;
  private final RunTable.Claim claim;
  private final Signal ended = new Signal();
  private volatile boolean aborted;

  private Execution(RunTable runs, TaskStatus status, SqlSession session, RunTable.Claim claim) {
    this.runs = runs;
    this.status = status;
    this.session = session;
    this.claim = claim;
  }

  static Workers.Job of(RunTable runs, TaskStatus status, UUID run) {
    return session -> {
      // Any role may take any advisory lock, so the key is one that nobody can foresee.
      long key = KEYS.nextLong();
      var _ = session.rows("SELECT pg_catalog.pg_advisory_lock('" + key + "'::bigint)");
      boolean reusable =
          runs.claim(run, key)
              .map(claim -> new Execution(runs, status, session, claim).run())
              .orElse(true);
      if (reusable) {
        session.reset();
      }
      return reusable;
    };
  }

  /// Says whether the session is still open.
  private boolean run() {
    Thread watch = Thread.ofVirtual().name("task-watch").start(this::watch);
    boolean connected = true;
    try {
      transact();
      status.succeeded(claim.task());
    } catch (SqlError e) {
      end(PASSING.contains(e.error().state()), e.error().state(), e.error().message());
    } catch (Failure e) {
      connected = false;
      end(e.kind() == Failure.Kind.TRANSIENT, "XX000", e.getMessage());
    } finally {
      ended.raise();
      Signal.join(watch);
    }
    return connected && !aborted;
  }

  private void transact() {
    var _ =
        session.rows(
            "SELECT set_config('search_path', %s, false), set_config('tailrace.task_predecessors', %s, false)"
                .formatted(Sql.literal(claim.searchPath()), Sql.literal(claim.predecessors())));
    session.execute("BEGIN", Replies.NONE);
    boolean wanted = !(claim.condition() instanceof String condition) || holds(condition);
    if (wanted) {
      claim.statements().forEach(statement -> session.execute(statement, Replies.NONE));
    }
    // Deferred triggers run first: once the row is written, a time-out could not be recorded.
    var _ =
        session.rows(
            "SET CONSTRAINTS ALL IMMEDIATE; RESET ROLE; SELECT tailrace.finish_task_run('%s', '%s', %b)"
                .formatted(claim.run(), claim.token(), !wanted));
    session.execute("COMMIT", Replies.NONE);
  }

  private boolean holds(String condition) {
    var answer = new AtomicBoolean();
    session.execute(
        Definition.query(condition),
        new Replies() {
          @Override
          public void row(List<@Nullable String> values) {
            answer.set("t".equals(values.getFirst()));
          }
        });
    return answer.get();
  }

  private void end(boolean passing, String code, String message) {
    if (passing) {
      runs.postpone(claim, message);
    } else if (runs.fail(claim, code, message)) {
      status.failed(claim.task(), message);
    }
  }

  /// Ends a run that takes too long or has been cancelled. A time-out is recorded before the
  /// session is closed, or the run would be taken for an interrupted one.
  private void watch() {
    long start = System.nanoTime();
    Duration left = claim.timeout();
    while (!ended.await(
        left.isPositive() ? Collections.min(List.of(left, WATCH_INTERVAL)) : WATCH_INTERVAL)) {
      left = claim.timeout().minusNanos(System.nanoTime() - start);
      try {
        if (!left.isPositive()) {
          end(
              false,
              QUERY_CANCELED,
              "The run reached its time-out of %d ms. Raise USER_TASK_TIMEOUT_MS."
                  .formatted(claim.timeout().toMillis()));
        } else if (runs.holds(claim)) {
          continue;
        }
        aborted = true;
        session.close();
        return;
      } catch (Failure _) {
        // The scheduler reports a home that is down.
      }
    }
  }
}
