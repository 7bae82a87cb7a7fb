package dev.tailrace.capture;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSelection;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.store.Subscription;
import dev.tailrace.store.Subscriptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/// Stores which consumer takes which table, and asks for a snapshot of each table that needs one.
final class Enrolment {
  private final Subscriptions stored;
  private final TableRegistry tables;
  private final SnapshotDesk desk;

  Enrolment(Subscriptions stored, TableRegistry tables, SnapshotDesk desk) {
    this.stored = stored;
    this.tables = tables;
    this.desk = desk;
  }

  void update(Routes routes) {
    Set<Subscription> all = routes.subscriptions();
    var snapshots = new HashMap<Subscription, Boolean>();
    var earlier = new HashMap<String, TableSelection>();
    Map<TableName, List<CapturedTable>> byName = null;
    for (Subscription each : all) {
      if (routes.consumers.get(each.consumer()) instanceof LogFollower) {
        continue;
      }
      if (stored.needResnapshot()) {
        snapshots.put(each, true);
      } else if (!stored.saved().contains(each)) {
        TableName name = tables.find(each.tableId()).orElseThrow().presentName();
        // A table that has come to match by itself had rows before it was published.
        boolean appeared = earlier.computeIfAbsent(each.consumer(), this::selection).matches(name);
        if (appeared || requireNonNull(routes.consumers.get(each.consumer())).wantsExistingRows()) {
          byName = byName == null ? tablesByName() : byName;
          snapshots.put(
              each,
              requireNonNull(byName.get(name)).stream()
                  .anyMatch(namesake ->
                      stored.saved().contains(new Subscription(each.consumer(), namesake.id()))));
          if (!stored.followRecovery()) {
            desk.fresh.add(each);
          }
        }
      }
    }
    stored.save(
        all,
        routes.consumers.values().stream()
            .collect(
                Collectors.toMap(ChangeConsumer::name, consumer -> routes.patternsOf(consumer))),
        snapshots);
    if (!snapshots.isEmpty()) {
      desk.alarm.ring();
    }
  }

  private TableSelection selection(String consumer) {
    return new TableSelection(stored.patterns(consumer).stream().map(TablePattern::parse).toList());
  }

  private Map<TableName, List<CapturedTable>> tablesByName() {
    var byName = new HashMap<TableName, List<CapturedTable>>();
    for (CapturedTable table : tables.all()) {
      table
          .names()
          .forEach(name -> byName.computeIfAbsent(name, _ -> new ArrayList<>()).add(table));
    }
    return byName;
  }
}
