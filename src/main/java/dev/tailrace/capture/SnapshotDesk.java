package dev.tailrace.capture;

import dev.tailrace.change.Alarm;
import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.TablePattern;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.store.SnapshotStore;
import dev.tailrace.store.Subscription;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/// Takes requests for one source's snapshots, and keeps what they need across its connections.
public final class SnapshotDesk {
  final SnapshotStore store;

  /// Rung when there is a new request.
  final Alarm alarm = new Alarm();

  /// Subscriptions that this process has made, and whose first snapshot has not begun.
  final Set<Subscription> fresh = ConcurrentHashMap.newKeySet();

  /// The tables of which this process has passed on a change.
  final Set<Long> touched = ConcurrentHashMap.newKeySet();

  private final SourceLog log;
  private final TableRegistry tables;

  SnapshotDesk(SnapshotStore store, SourceLog log, TableRegistry tables) {
    this.store = store;
    this.log = log;
    this.tables = tables;
  }

  /// The words in which a snapshot is offered.
  public static String offer(Object table, String what, String group) {
    return "No event tells what has happened to %s: %s.\nRun tailrace snapshot %s '%1$s' --replace, or decline with --cancel."
        .formatted(table, what, group);
  }

  /// The tables that the consumer takes, of those whose present name a pattern matches.
  public List<Long> tablesOf(ChangeConsumer consumer, TablePattern pattern) {
    List<CapturedTable> taken =
        tables.all().stream()
            .filter(table -> table.names().anyMatch(consumer.tables()::matches))
            .toList();
    return taken.stream()
        .filter(table -> pattern.matches(table.presentName()))
        .map(CapturedTable::id)
        .toList();
  }

  /// Fails unless the text is one condition in the source's SQL, on each of the tables.
  public void checkCondition(List<Long> ids, String condition) {
    ids.forEach(id -> log.checkCondition(id, condition));
  }

  /// Returns false if a snapshot of one of the tables is under way, unless this one replaces it.
  public boolean request(
      ChangeConsumer consumer, List<Long> ids, @Nullable String condition, boolean replace) {
    boolean taken = store.request(consumer.name(), ids, condition, replace);
    alarm.ring();
    return taken;
  }

  public boolean isPending(ChangeConsumer consumer, long id) {
    return store.pending().stream()
        .anyMatch(request -> request.subscription().equals(new Subscription(consumer.name(), id)));
  }

  public void cancel(ChangeConsumer consumer, List<Long> ids) {
    store.cancel(consumer.name(), ids);
  }

  /// @param consumer null for all
  public List<SnapshotStore.Report> reports(@Nullable ChangeConsumer consumer) {
    return store.reports(consumer == null ? null : consumer.name());
  }
}
