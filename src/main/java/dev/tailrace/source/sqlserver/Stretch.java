package dev.tailrace.source.sqlserver;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Reads one capture instance over a range of LSNs, a page at a time.
final class Stretch {
  final Instance instance;
  final Layout layout;

  private final ChangeTables cdc;
  private final Lsn end;
  private final Deque<ChangeRow> rows = new ArrayDeque<>();
  private ChangeTables.@Nullable Span unread;

  /// Where the last page began.
  private Lsn needed;

  Stretch(ChangeTables cdc, Instance instance, Lsn first, Lsn end) {
    this.cdc = cdc;
    this.instance = instance;
    this.layout = cdc.layout(instance);
    this.end = end;
    this.needed = first;
    this.unread = new ChangeTables.Span.Between(first, end);
  }

  boolean isEmpty() {
    return rows.isEmpty();
  }

  ChangeRow head() {
    return rows.getFirst();
  }

  ChangeRow take() {
    return rows.removeFirst();
  }

  /// Reads on if it has run out of rows, and says whether it did. [#requireIntact] must follow.
  boolean fill(long bytes) {
    if (!rows.isEmpty() || unread == null) {
      return false;
    }
    needed =
        switch (unread) {
          case ChangeTables.Span.Between span -> span.first();
          case ChangeTables.Span.RestOf span -> span.row().commit();
        };
    while (rows.isEmpty() && unread instanceof ChangeTables.Span span) {
      ChangeTables.Page page = cdc.changes(instance, span, bytes);
      rows.addAll(page.rows());
      if (page.more()) {
        unread = new ChangeTables.Span.RestOf(rows.getLast());
      } else {
        unread =
            span instanceof ChangeTables.Span.RestOf(ChangeRow row)
                ? new ChangeTables.Span.Between(row.commit().next(), end)
                : null;
      }
    }
    return true;
  }

  /// Cleanup raises the low end before it deletes, so a page is whole if that is still low
  /// afterwards.
  ///
  /// @param present the instances, as they are after the page was read
  void requireIntact(List<Instance> present) {
    Instance now =
        present.stream()
            .filter(each -> each.identity().equals(instance.identity()))
            .findAny()
            .orElse(null);
    if (now != null && needed.isBefore(now.start())) {
      throw cdc.line()
          .gap(
              "cleanup has removed the changes to %s from %s to %s while they were being read"
                  .formatted(instance.table(), needed, now.start()));
    }
    if (now == null || !now.version().equals(instance.version())) {
      throw cdc.line()
          .passing("the capture instance " + instance.name() + " changed while it was being read");
    }
  }
}
