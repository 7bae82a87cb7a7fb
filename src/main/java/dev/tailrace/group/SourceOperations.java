package dev.tailrace.group;

import dev.tailrace.capture.Capture;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.monitor.SourceStatus;
import dev.tailrace.monitor.Trend;
import java.util.List;
import java.util.Set;

/// The sources that this replica runs.
public final class SourceOperations implements Sources, SourceViews {
  private final Registry registry;

  public SourceOperations(Registry registry) {
    this.registry = registry;
  }

  public Set<String> names() {
    return registry.sourceNames();
  }

  @Override
  public View view(String name) {
    if (registry.captures.find(name).orElse(null) instanceof Capture capture) {
      List<RunningGroup> groups = registry.groupsOf(capture);
      return new View(
          report(capture),
          groups.stream().map(GroupReport::of).toList(),
          groups.stream()
              .map(group -> group.delivery().status.trend().series())
              .reduce(Trend.Series.NONE, Trend.Series::with));
    }
    String database = registry.source(name).orElseThrow(() -> missing(name)).url().toString();
    if (registry.storedSources().stream().noneMatch(source -> source.name().equals(name))) {
      return new View(
          new SourceReport(name, database, "disabled", null, 0), List.of(), Trend.Series.NONE);
    }
    String problem =
        "No replica that runs it answers."
            + (registry.mayRun(name)
                ? ""
                : " This one cannot take over: one with another configuration file has started since. Restart it to go back to its file.");
    return new View(
        new SourceReport(name, database, "waiting", problem, 0),
        waitingGroups(name),
        Trend.Series.NONE);
  }

  static Rejection missing(String name) {
    return Rejection.missing("name", "No source is named " + name + ".");
  }

  private List<GroupReport> waitingGroups(String source) {
    try {
      return registry.home.groups().all().stream()
          .filter(group -> group.source().equals(source))
          .map(GroupReport::waiting)
          .toList();
    } catch (Failure _) {
      return List.of();
    }
  }

  private static SourceReport report(Capture capture) {
    SourceStatus status = capture.status();
    String state =
        status.isCapturing() ? "capturing" : status.problem().isEmpty() ? "starting" : "failing";
    return new SourceReport(
        capture.definition().name(),
        capture.definition().url().toString(),
        state,
        status
            .problem()
            .or(status.streams()::problem)
            .or(() -> capture.log().problems().stream().findFirst())
            .orElse(null),
        status.retainedBytes());
  }

  @Override
  public void disable(String name, boolean force) {
    synchronized (registry) {
      Capture capture =
          registry
              .captures
              .find(view(name).source().name())
              .orElseThrow(
                  () -> Rejection.conflict("name", "The source " + name + " is not enabled."));
      List<RunningGroup> groups = registry.groupsOf(capture);
      for (RunningGroup group : groups) {
        if (group.stored().fromFile() && !group.missing()) {
          throw Rejection.conflict(
              "name",
              "The group %s of the configuration file reads this source. Take it out first."
                  .formatted(group.stored().name()));
        }
      }
      boolean deadLetters =
          groups.stream().anyMatch(group -> group.delivery().status.deadLetters().events() > 0);
      if (!force && (deadLetters || !RunningGroup.haveDelivered(capture, groups))) {
        throw Rejection.undelivered("The source " + name);
      }
      if (!force && registry.attachment().uses(capture)) {
        throw Rejection.conflict(
            "force",
            "The source " + name + " has streams. Drop them, or make them stale with force=true.");
      }
      registry.captures.disable(
          capture,
          () -> {
            groups.forEach(registry::drop);
            registry.attachment().detach(capture);
          });
    }
  }
}
