package dev.tailrace.group;

import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Position;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The way into a group for changes that no log has.
public final class GroupInlet {
  /// A change that has no place in a log yet.
  public record Edit(Operation operation, @Nullable Row before, @Nullable Row after) {
    /// About how much memory an edit holds on to beside its values, and a value beside its bytes.
    private static final int OVERHEAD = 200;

    private static final int VALUE_OVERHEAD = 16;

    public long bytes(TableSchema table) {
      return OVERHEAD
          + VALUE_OVERHEAD * (long) table.columns().size()
          + (before == null ? 0 : before.size())
          + (after == null ? 0 : after.size());
    }
  }

  private final Registry registry;

  public GroupInlet(Registry registry) {
    this.registry = registry;
  }

  public boolean exists(String group) {
    return new GroupOperations(registry).sourceOf(group).isPresent();
  }

  /// Sends a batch as one transaction, and returns once its events are acknowledged or stored.
  /// After a failure they may arrive or not.
  public void send(String name, TableSchema table, List<Edit> edits) {
    RunningGroup group = registry.group(name);
    Inbox inbox = group.delivery().inbox;
    requireRunning(group);
    // What the group's options or format refuse fails the caller here, and does not stop the group.
    var nowhere = new Checkpoint(new Position(0, 0, 0), 0);
    inbox
        .events()
        .of(new ChangeBatch(changes(table, edits, Transaction.NONE), nowhere, 0, false))
        .forEach(_ -> {});
    group
        .capture()
        .inlet()
        .send(
            inbox,
            mark -> changes(table, edits, mark),
            edits.stream().mapToLong(edit -> edit.bytes(table)).sum());
    // A group that is cut off lets go of its events as if they were durable.
    requireRunning(group);
  }

  private static void requireRunning(RunningGroup group) {
    if (group.delivery().isStopped()) {
      throw Failure.passing(
          "The group %s has stopped.\ntailrace status says why.".formatted(group.stored().name()));
    }
  }

  private static List<Change> changes(
      TableSchema table, List<Edit> edits, Transaction transaction) {
    var changes = new ArrayList<Change>(edits.size());
    for (Edit edit : edits) {
      changes.add(
          new Change(
              edit.operation(),
              table,
              transaction,
              changes.size() + 1,
              edit.before(),
              edit.after()));
    }
    return changes;
  }
}
