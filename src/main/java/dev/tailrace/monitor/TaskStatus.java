package dev.tailrace.monitor;

import dev.tailrace.change.TableName;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/// What this instance's tasks report.
public final class TaskStatus {

  private final Condition scheduler;
  private final Condition workers;
  private final AtomicLong failedRuns = new AtomicLong();
  private final Map<TableName, String> lastErrors = new ConcurrentHashMap<>();
  private volatile long suspendedByErrors;

  TaskStatus(Condition scheduler, Condition workers) {
    this.scheduler = scheduler;
    this.workers = workers;
  }

  public Condition scheduler() {
    return scheduler;
  }

  public Condition workers() {
    return workers;
  }

  public void succeeded(TableName task) {
    lastErrors.remove(task);
  }

  /// The error log gets an error once, however often the task repeats it.
  public void failed(TableName task, String message) {
    failedRuns.incrementAndGet();
    if (!message.equals(lastErrors.put(task, message))) {
      scheduler.note("TASK", "The task " + task + " failed: " + message);
    }
  }

  public void suspended(TableName task, int failures) {
    lastErrors.remove(task);
    scheduler.note(
        "TASK",
        "The task %s is suspended after %d failures in a row. Mend it, and run ALTER TASK %s RESUME."
            .formatted(task, failures, task));
  }

  public void setSuspendedByErrors(long tasks) {
    suspendedByErrors = tasks;
  }

  long failedRuns() {
    return failedRuns.get();
  }

  long suspendedByErrors() {
    return suspendedByErrors;
  }
}
