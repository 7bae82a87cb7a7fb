package dev.tailrace.monitor;

import dev.tailrace.store.JournalStore.LoggedError;
import io.micrometer.core.instrument.MeterRegistry;
import io.opentelemetry.api.trace.Tracer;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// Hands out the statuses that sources and groups report to.
@Singleton
public final class Monitor {

  private final MeterRegistry registry;
  private final Tracer tracer;
  private final Journal journal = new Journal(this);
  private final Map<String, SourceStatus> sources = new ConcurrentSkipListMap<>();
  private final Map<String, GroupStatus> groups = new ConcurrentSkipListMap<>();
  private final Map<Object, Metrics> metrics = new ConcurrentHashMap<>();
  private final Condition startUp = condition("Start-up", null, null);
  private volatile boolean captured;
  private volatile boolean started;

  public Monitor(MeterRegistry registry, Tracer tracer) {
    this.registry = registry;
    this.tracer = tracer;
  }

  public SourceStatus addSource(String name) {
    var status =
        new SourceStatus(
            name,
            condition("Source " + name, name, null),
            condition("The change writer of " + name, name, null));
    metrics.put(status, Metrics.ofSource(registry, name, status));
    sources.put(name, status);
    return status;
  }

  public GroupStatus addGroup(String name, String source) {
    var status = new GroupStatus(name, condition("Group " + name, source, name), tracer);
    metrics.put(status, Metrics.ofGroup(registry, name, status));
    groups.put(name, status);
    return status;
  }

  public void addBudget(long limit, LongSupplier used) {
    var _ = Metrics.ofBudget(registry, limit, used);
  }

  public TaskStatus addTasks() {
    var status =
        new TaskStatus(
            condition("The task scheduler", null, null), condition("A task worker", null, null));
    metrics.put(status, Metrics.ofTasks(registry, status));
    return status;
  }

  public void removeSource(String name) {
    forget(sources.remove(name));
  }

  public void removeGroup(String name) {
    forget(groups.remove(name));
  }

  public ReplicaStatus addReplica() {
    var status = new ReplicaStatus(condition("The lease", null, null));
    metrics.put(status, Metrics.ofReplica(registry, status));
    return status;
  }

  /// Some replica has been seen to capture each source.
  public void captured() {
    captured = true;
  }

  /// To be called each second.
  public void sample() {
    groups.values().forEach(group -> group.trend().sample(group.events(), group.lagSeconds()));
  }

  public Journal journal() {
    return journal;
  }

  public Condition startUp() {
    return startUp;
  }

  /// The configuration has been checked, and every source and group has its status.
  public void started() {
    started = true;
  }

  public boolean hasStarted() {
    return started;
  }

  boolean isReady() {
    return captured && sources.values().stream().allMatch(SourceStatus::isCapturing);
  }

  Map<String, SourceStatus> sources() {
    return sources;
  }

  Map<String, GroupStatus> groups() {
    return groups;
  }

  private void forget(@Nullable Object status) {
    if (status != null && metrics.remove(status) instanceof Metrics gone) {
      gone.remove();
    }
  }

  private Condition condition(String subject, @Nullable String source, @Nullable String group) {
    return new Condition(
        subject,
        (kind, message) ->
            journal.add(new LoggedError(Instant.now(), source, group, kind, message)));
  }
}
