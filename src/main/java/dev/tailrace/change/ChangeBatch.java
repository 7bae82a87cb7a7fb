package dev.tailrace.change;

import java.util.HashSet;
import java.util.List;
import java.util.Set;

/// The unit of flow: what one read of the log held. It may begin or end inside a transaction.
///
/// @param end how far the log has been read, which moves even when there is no change
/// @param bytes about how much memory the batch holds on to
/// @param live whether the reader has caught up, so that waiting for more would only add latency
/// @param snapshot whether it was read from a table, and not from the log
public record ChangeBatch(
    List<Change> changes, Checkpoint end, long bytes, boolean live, boolean snapshot) {
  public ChangeBatch(List<Change> changes, Checkpoint end, long bytes, boolean live) {
    this(changes, end, bytes, live, false);
  }

  public Set<TableName> tables() {
    var names = new HashSet<TableName>();
    TableSchema last = null;
    for (Change change : changes) {
      if (!change.table().equals(last)) {
        last = change.table();
        names.add(last.name());
      }
    }
    return names;
  }

  public ChangeBatch with(List<Change> selected) {
    return new ChangeBatch(selected, end, bytes, live, snapshot);
  }
}
