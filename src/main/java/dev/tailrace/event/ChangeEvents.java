package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Change;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Views changes as events, for one thread. Neighbouring changes mostly share their table and their
/// transaction, so the last templates are kept at hand.
final class ChangeEvents {

  private final Function<TableSchema, TableTemplate> templates;
  private final JsonBuffer scratch = new JsonBuffer();
  private final JsonValues values = new JsonValues(scratch);
  private @Nullable TableTemplate table;
  private @Nullable TransactionTemplate transaction;

  ChangeEvents(Function<TableSchema, TableTemplate> templates) {
    this.templates = templates;
  }

  /// An update that changes the key is a DELETE under the old key and an INSERT under the new, so
  /// that each key's events tell its whole story.
  void add(Change change, List<ChangeEvent> events) {
    Row before = change.before();
    Row after = change.after();
    if (table(change.table()).ownEvents
        && change.operation() != Operation.INSERT
        && change.operation() != Operation.SNAPSHOT) {
      return; // The application is only tidying its outbox.
    }
    if (change.cutFrom() > 0) {
      throw tooLarge(change);
    }
    if (before != null && after != null && table(change.table()).keyDiffers(before, after)) {
      events.add(event(change.as(Operation.DELETE, before, null), 1));
      events.add(event(change.as(Operation.INSERT, null, after), 2));
    } else {
      events.add(event(change, 0));
    }
  }

  private Failure tooLarge(Change change) {
    TableTemplate template = table(change.table());
    Row start = requireNonNull(change.after());
    boolean named = IntStream.of(template.key).allMatch(start::isAvailable);
    int megabytes = (change.cutFrom() >> 20) + 1;
    return Failure.refused(
        "The change to %s in transaction %d takes %d MB, and may take only a tenth of the heap.\nSet TAILRACE_JAVA_OPTS=-Xmx%dm or more. Nothing has been skipped."
            .formatted(
                new String(template.rowKey(named ? start : null, scratch, values), UTF_8),
                change.transaction().id(),
                megabytes,
                12 * megabytes));
  }

  private ChangeEvent event(Change change, int half) {
    TableTemplate template = table(change.table());
    if (change.operation() == Operation.TRUNCATE && !template.options.sendsTruncate()) {
      throw Failure.refused(
          "Cannot send a TRUNCATE of %s: SQL Server's change events have none, so a consumer might ignore it and keep the rows.\nEmpty the consumers' copies or teach them the operation TRU, then set on-truncate: send."
              .formatted(change.table().name()));
    }
    byte[] key = template.partitionKey(change, scratch, values);
    return new ChangeEvent(template, transaction(change.transaction()), change, half, key);
  }

  private TableTemplate table(TableSchema schema) {
    if (table == null || !table.schema.equals(schema)) {
      table = templates.apply(schema);
    }
    return table;
  }

  @SuppressWarnings("ReferenceEquality")
  private TransactionTemplate transaction(Transaction wanted) {
    if (transaction == null || transaction.transaction != wanted) {
      transaction = new TransactionTemplate(wanted, scratch);
    }
    return transaction;
  }
}
