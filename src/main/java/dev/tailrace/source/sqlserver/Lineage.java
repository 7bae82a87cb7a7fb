package dev.tailrace.source.sqlserver;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.TableName;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/// What is remembered of a table, to tell that its change tables have no hole.
///
/// @param since the first LSN at which its changes are wanted
/// @param instances the identities of its capture instances when it was last seen. Unless one of
///   them is left, there may have been a time with none.
record Lineage(Lsn since, Set<String> instances) {
  private static final String SINCE = "since";
  private static final String INSTANCES = "instances";

  /// @param present at least one, the oldest first
  static Lineage startingAfter(Lsn lsn, List<Instance> present) {
    return new Lineage(lsn.next().orLater(present.getFirst().start()), Set.of()).with(present);
  }

  /// Empty for a table that is not being captured.
  static Optional<Lineage> of(CapturedTable table) {
    return table.facts().get(SINCE) instanceof String since
            && table.facts().get(INSTANCES) instanceof String instances
        ? Optional.of(new Lineage(new Lsn(since), Set.of(instances.split(" ", -1))))
        : Optional.empty();
  }

  Lineage with(List<Instance> present) {
    return new Lineage(since, present.stream().map(Instance::identity).collect(Collectors.toSet()));
  }

  boolean continuesIn(List<Instance> present) {
    return present.stream().map(Instance::identity).anyMatch(instances::contains);
  }

  CapturedTable entryOf(TableName table) {
    return new CapturedTable(
        table.id(),
        table,
        table,
        List.of(),
        1,
        Map.of(),
        Map.of(
            SINCE,
            since.hex(),
            INSTANCES,
            instances.stream().sorted().collect(Collectors.joining(" "))));
  }
}
