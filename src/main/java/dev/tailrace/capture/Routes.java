package dev.tailrace.capture;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.store.Subscription;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/// Which lanes take which table, for one set of consumers and their selections.
final class Routes {

  private record Route(TableSchema schema, Set<Lane> lanes) {}

  /// Rises with each change to the consumers or their tables.
  final long version;

  /// Every consumer's tables.
  final TableSelection selection;

  final Map<String, ChangeConsumer> consumers = new HashMap<>();
  final List<LogFollower> followers = new ArrayList<>();

  private final Map<ChangeConsumer, TableSelection> selections = new HashMap<>();
  private final TableRegistry registry;
  private final Map<TablePattern, List<Lane>> byPattern = new LinkedHashMap<>();
  private final Map<Long, Route> byTable = new ConcurrentHashMap<>();

  Routes(long version, Collection<Lane> lanes, TableRegistry registry) {
    this.version = version;
    this.registry = registry;
    for (Lane lane : lanes) {
      consumers.put(lane.consumer.name(), lane.consumer);
      if (lane.consumer instanceof LogFollower follower) {
        followers.add(follower);
      }
      selections.put(lane.consumer, lane.consumer.tables());
      for (TablePattern pattern : lane.consumer.tables().patterns()) {
        byPattern.computeIfAbsent(pattern, _ -> new ArrayList<>()).add(lane);
      }
    }
    this.selection = new TableSelection(byPattern.keySet());
  }

  /// A table goes to those who select its name in the log, or the name that it was captured under.
  Set<Lane> lanesFor(TableSchema table) {
    Route route = byTable.get(table.id());
    if (route == null || !route.schema().equals(table)) {
      var lanes = lanesFor(table.name());
      registry.find(table.id()).ifPresent(captured -> lanes.addAll(lanesFor(captured.name())));
      route = new Route(table, lanes);
      byTable.put(table.id(), route);
    }
    return route.lanes();
  }

  /// As they were when these routes were made.
  List<String> patternsOf(ChangeConsumer consumer) {
    return requireNonNull(selections.get(consumer)).patterns().stream()
        .map(TablePattern::text)
        .toList();
  }

  Set<Subscription> subscriptions() {
    var all = new HashSet<Subscription>();
    for (CapturedTable table : registry.all()) {
      table
          .names()
          .flatMap(name -> lanesFor(name).stream())
          .forEach(lane -> all.add(new Subscription(lane.consumer.name(), table.id())));
    }
    return all;
  }

  private Set<Lane> lanesFor(TableName name) {
    var lanes = new HashSet<Lane>();
    selection
        .matching(name)
        .forEach(pattern -> lanes.addAll(byPattern.getOrDefault(pattern, List.of())));
    return lanes;
  }
}
