package dev.tailrace.source.sqlserver;

import dev.tailrace.change.Change;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Transaction;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;

/// The changes of several stretches in the order of the log, with an update's two rows as one.
final class Merge {
  /// Shared among the stretches that still have rows.
  static final long BYTES = 4 << 20;

  private static final long MIN_PAGE_BYTES = 16 << 10;

  private final ChangeTables cdc;
  private final Queue<Stretch> queue =
      new PriorityQueue<>(
          Comparator.comparing(Stretch::head, ChangeRow.ORDER)
              .thenComparing(stretch -> stretch.instance.name()));

  Merge(ChangeTables cdc, List<Stretch> stretches) {
    this.cdc = cdc;
    stretches.forEach(stretch -> stretch.fill(share(stretches.size())));
    List<Instance> present = stretches.isEmpty() ? List.of() : cdc.instances();
    stretches.forEach(stretch -> stretch.requireIntact(present));
    stretches.stream().filter(stretch -> !stretch.isEmpty()).forEach(queue::add);
  }

  /// Whether the next change is of this commit. Commits are to be asked about in order.
  boolean hasChangeIn(Commit commit) {
    if (!(queue.peek() instanceof Stretch next) || commit.lsn().isBefore(next.head().commit())) {
      return false;
    }
    if (commit.idle() || next.head().commit().isBefore(commit.lsn())) {
      throw cdc.line()
          .gap(
              "%s has a change at %s, where cdc.lsn_time_mapping has no transaction"
                  .formatted(next.instance.name(), next.head().commit()));
    }
    return true;
  }

  /// A change's ordinal is the server's number for its command, so it does not depend on which
  /// other tables are read. A checkpoint inside a transaction then holds when those change.
  ///
  /// @param previous the last ordinal in this transaction, or 0
  Change next(Transaction transaction, long previous) {
    Stretch stretch = queue.remove();
    Layout layout = stretch.layout;
    ChangeRow row = take(stretch);
    long ordinal = Math.max(row.command(), previous + 1);
    Change change =
        switch (row.operation()) {
          case ChangeRow.INSERT ->
              new Change(
                  Operation.INSERT, layout.schema(), transaction, ordinal, null, row.values());
          case ChangeRow.DELETE ->
              new Change(
                  Operation.DELETE,
                  layout.schema(),
                  transaction,
                  ordinal,
                  layout.deleted(row),
                  null);
          case ChangeRow.BEFORE_UPDATE -> {
            ChangeRow after = stretch.isEmpty() ? row : take(stretch);
            if (after.operation() != ChangeRow.AFTER_UPDATE
                || !after.commit().equals(row.commit())
                || !after.sequence().equals(row.sequence())) {
              throw halfAnUpdate(stretch, row);
            }
            yield new Change(
                Operation.UPDATE,
                layout.schema(),
                transaction,
                ordinal,
                layout.beforeUpdate(row, after),
                layout.afterUpdate(after));
          }
          case ChangeRow.AFTER_UPDATE -> throw halfAnUpdate(stretch, row);
          default ->
              throw cdc.line()
                  .invalid(
                      "%s has the unknown operation %s at %s"
                          .formatted(stretch.instance.name(), row.operation(), row.commit()),
                      "Upgrade Tailrace. Nothing has been skipped.");
        };
    if (!stretch.isEmpty()) {
      queue.add(stretch);
    }
    return change;
  }

  private ChangeRow take(Stretch stretch) {
    ChangeRow row = stretch.take();
    if (stretch.fill(share(queue.size() + 1))) {
      stretch.requireIntact(cdc.instances());
    }
    return row;
  }

  private Failure halfAnUpdate(Stretch stretch, ChangeRow row) {
    return cdc.line()
        .gap(
            "%s has only one of the two rows of an update at %s"
                .formatted(stretch.instance.name(), row.commit()));
  }

  private static long share(int stretches) {
    return Math.max(MIN_PAGE_BYTES, BYTES / stretches);
  }
}
