package dev.tailrace.source;

import dev.tailrace.change.CapturedTable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/// A source's durable memory of the tables that it captures. Reading it never waits.
public interface TableRegistry {

  Collection<CapturedTable> all();

  Optional<CapturedTable> find(long id);

  void save(List<CapturedTable> tables);

  void forget(List<CapturedTable> tables);

  /// Records that a table's rows have changed in a way that the log omits.
  ///
  /// @param rows whether rows came or went, and not only their columns changed
  void noteOmitted(CapturedTable table, String what, boolean rows);
}
