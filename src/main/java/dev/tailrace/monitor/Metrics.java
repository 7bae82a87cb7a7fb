package dev.tailrace.monitor;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;

/// The metrics of one source or group, or of the service.
final class Metrics {

  private final MeterRegistry registry;
  private final Tags tags;
  private final List<Meter> meters = new ArrayList<>();

  private Metrics(MeterRegistry registry, Tags tags) {
    this.registry = registry;
    this.tags = tags;
  }

  static Metrics ofSource(MeterRegistry registry, String name, SourceStatus status) {
    return new Metrics(registry, Tags.of("source", name))
        .gauge(
            "source.up",
            "1 while the source's log is being read",
            () -> status.isCapturing() ? 1 : 0)
        .gauge(
            "streams.up",
            "1 unless writing the source's changes for streams fails",
            () -> status.streams().problem().isEmpty() ? 1 : 0)
        .gauge("streams.stale", "Streams on the source that are stale", status::staleStreams)
        .gauge(
            "retained.wal.bytes", "Log that the source keeps for Tailrace", status::retainedBytes);
  }

  static Metrics ofGroup(MeterRegistry registry, String name, GroupStatus status) {
    return new Metrics(registry, Tags.of("group", name))
        .counter(
            "events", "Events that the destination has acknowledged", status, GroupStatus::events)
        .counter(
            "bytes",
            "Bytes in the bodies of those events, before compression",
            status,
            GroupStatus::bytes)
        .gauge(
            "lag.seconds",
            "Age of the oldest change that has been read and not delivered",
            status::lagSeconds)
        .gauge(
            "group.up",
            "1 unless the group is failing or stopped",
            () -> status.condition().problem().isEmpty() ? 1 : 0)
        .gauge(
            "backlog.events",
            "Events that wait in the home database",
            () -> status.backlog().events())
        .gauge("backlog.bytes", "Their compressed size", () -> status.backlog().bytes())
        .gauge(
            "dead.letters",
            "Events that were refused and set aside",
            () -> status.deadLetters().events())
        .gauge(
            "log.held",
            "1 while the source keeps log that the group could not store",
            () -> status.isHoldingLog() ? 1 : 0);
  }

  static Metrics ofBudget(MeterRegistry registry, long limit, LongSupplier used) {
    return new Metrics(registry, Tags.empty())
        .gauge("budget.bytes", "What backlogs, dead letters and change rows may take", () -> limit)
        .gauge("budget.used.bytes", "What they take", used::getAsLong);
  }

  static Metrics ofTasks(MeterRegistry registry, TaskStatus status) {
    return new Metrics(registry, Tags.empty())
        .counter(
            "task.failures",
            "Runs of tasks that have failed on this instance",
            status,
            TaskStatus::failedRuns)
        .gauge(
            "tasks.auto.suspended",
            "Tasks that are suspended because they kept failing",
            status::suspendedByErrors);
  }

  static Metrics ofReplica(MeterRegistry registry, ReplicaStatus status) {
    return new Metrics(registry, Tags.empty())
        .gauge("replicas", "Replicas that hold a lease", status::replicas)
        .gauge("sources.unowned", "Enabled sources that no replica runs", status::unownedSources);
  }

  void remove() {
    meters.forEach(registry::remove);
  }

  private Metrics gauge(String name, String description, Supplier<Number> value) {
    meters.add(
        Gauge.builder("tailrace." + name, value)
            .description(description)
            .tags(tags)
            .register(registry));
    return this;
  }

  private <T> Metrics counter(
      String name, String description, T status, ToDoubleFunction<T> count) {
    meters.add(
        FunctionCounter.builder("tailrace." + name, status, count)
            .description(description)
            .tags(tags)
            .register(registry));
    return this;
  }
}
