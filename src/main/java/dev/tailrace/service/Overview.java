package dev.tailrace.service;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.group.GroupReport;
import dev.tailrace.group.Registry;
import dev.tailrace.group.SnapshotOperations;
import dev.tailrace.group.SnapshotReport;
import dev.tailrace.group.SourceOperations;
import dev.tailrace.group.SourceReport;
import dev.tailrace.group.SourceViews;
import dev.tailrace.replica.Replica;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/// Every source and group, from whichever replicas run them. It answers within seconds, also while
/// a replica or the home does not.
public final class Overview {
  static final Duration PATIENCE = Duration.ofSeconds(2);

  public record Report(
      List<SourceReport> sources,
      List<GroupReport> groups,
      List<SnapshotReport> snapshots,
      List<Replica.Report> replicas,
      long budgetBytes,
      long budgetUsedBytes) {}

  private final Registry registry;
  private final Replica replica;
  private final SourceViews views;

  Overview(Registry registry, Replica replica, SourceViews views) {
    this.registry = registry;
    this.replica = replica;
    this.views = views;
  }

  public SourceViews.View view(String source) {
    try {
      return views.view(source);
    } catch (Failure _) {
      return new SourceOperations(registry).view(source);
    }
  }

  public List<SourceViews.View> views() {
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      return new SourceOperations(registry)
          .names().stream()
              .map(source -> CompletableFuture.supplyAsync(() -> viewIfAny(source), threads))
              .toList()
              .stream()
              .flatMap(CompletableFuture::join)
              .toList();
    }
  }

  public List<SourceReport> sources() {
    return views().stream().map(SourceViews.View::source).toList();
  }

  public List<GroupReport> groups() {
    return groupsIn(views());
  }

  public Report report(List<SourceViews.View> all) {
    List<SnapshotReport> snapshots;
    try {
      snapshots = new SnapshotOperations(registry).unfinished();
    } catch (Failure _) {
      snapshots = List.of(); // The sources report a home that is down.
    }
    return new Report(
        all.stream().map(SourceViews.View::source).toList(),
        groupsIn(all),
        snapshots,
        replica.reports(),
        registry.budget().limit(),
        registry.budget().used());
  }

  private Stream<SourceViews.View> viewIfAny(String source) {
    try {
      return Stream.of(view(source));
    } catch (Rejection _) {
      return Stream.empty(); // It has just been disabled.
    }
  }

  private static List<GroupReport> groupsIn(List<SourceViews.View> all) {
    return all.stream()
        .flatMap(view -> view.groups().stream())
        .sorted(Comparator.comparing(GroupReport::name))
        .toList();
  }
}
