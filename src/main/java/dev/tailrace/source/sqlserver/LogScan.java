package dev.tailrace.source.sqlserver;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Change;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.Transaction;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.relay.Relay;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// Reads the change tables into a relay, a range of commits at a time. For one thread.
final class LogScan {
  private static final Logger LOG = Logger.getLogger(LogScan.class);
  private static final int COMMITS = 2000;

  private final ChangeTables cdc;
  private final TableRegistry registry;

  /// @param registry whoever forgets a table holds its lock
  LogScan(ChangeTables cdc, TableRegistry registry) {
    this.cdc = cdc;
    this.registry = registry;
  }

  /// Fails with a gap unless all after a place is still there. Changes nothing.
  ///
  /// @param furthest the position up to which the log has been read before
  void verify(Place place, long furthest) {
    plan(place, commitsAfter(place), (_, _) -> {});
    if (place.count() + cdc.count(place.lsn(), Lsn.LAST) < (furthest + 1) / Relay.SLOTS) {
      throw cdc.line()
          .gap(
              "the database has fewer transactions than have been read from it. It was restored, or has failed over to a replica that was behind");
    }
  }

  /// Reads the next range, and returns the place after it.
  Place step(Place from, Relay relay) {
    List<Commit> commits = commitsAfter(from);
    var merge = new Merge(cdc, plan(from, commits, this::remember));
    Place place = from;
    for (Commit commit : commits) {
      place = place.after(commit);
      // One with no change is begun too, so that checkpoints cover its time. Read again, it may
      // have
      // changes to a table that is being added.
      Transaction transaction =
          commit.idle()
              ? Transaction.NONE
              : relay.begin(place.count(), commit.micros()).at(commit.lsn().toString());
      long ordinal = 0;
      while (merge.hasChangeIn(commit)) {
        Change change = merge.next(transaction, ordinal);
        ordinal = change.ordinal();
        relay.add(List.of(change), size(change.before()) + size(change.after()));
      }
      relay.reach(place.tick(), place.bookmark());
    }
    return place;
  }

  /// The place's own row is looked for afterwards. While it is there, cleanup has taken no later
  /// one, and the database has the history that was read.
  private List<Commit> commitsAfter(Place place) {
    List<Commit> commits = cdc.commitsAfter(place.lsn(), COMMITS);
    if (place.lsn().equals(Lsn.ZERO)
        || cdc.commitAt(place.lsn())
            .filter(found -> found.stamp().equals(place.stamp()))
            .isPresent()) {
      return commits;
    }
    if (cdc.commitsAfter(Lsn.ZERO, 1).stream()
        .anyMatch(oldest -> place.lsn().isBefore(oldest.lsn()))) {
      throw cdc.line()
          .gap(
              "the changes after %s are gone. Cleanup has passed them, or change data capture was disabled meanwhile. To keep them longer, raise @retention with sys.sp_cdc_change_job"
                  .formatted(place.lsn()));
    }
    throw cdc.line()
        .gap(
            "the database no longer has the commit at %s, which has been read. It was restored, or has failed over to a replica that was behind"
                .formatted(place.lsn()));
  }

  /// The registry is read after the commits, so it has each table that was added before one of
  /// them.
  ///
  /// @param changed is told of a table that has gained or lost an instance
  private List<Stretch> plan(
      Place from, List<Commit> commits, BiConsumer<CapturedTable, Lineage> changed) {
    Collection<CapturedTable> tables = registry.all();
    Map<TableName, List<Instance>> instances =
        cdc.instances().stream().collect(Collectors.groupingBy(Instance::table));
    var stretches = new ArrayList<Stretch>();
    for (CapturedTable table : tables) {
      Lineage.of(table)
          .ifPresent(lineage -> {
            List<Instance> present = instances.getOrDefault(table.name(), List.of());
            if (!lineage.continuesIn(present)) {
              throw cdc.line()
                  .gap(
                      "the capture instance of %s is gone, with any changes that had not been read. It was disabled, or the table was dropped or renamed"
                          .formatted(table.name()));
            }
            if (!lineage.with(present).equals(lineage)) {
              changed.accept(table, lineage.with(present));
            }
            stretches.addAll(stretches(from, commits, lineage.since(), present));
          });
    }
    return stretches;
  }

  /// Each instance is read up to the start of the next, after which both have the same changes.
  private List<Stretch> stretches(
      Place from, List<Commit> commits, Lsn since, List<Instance> present) {
    Instance oldest = present.getFirst();
    Lsn first = from.lsn().next().orLater(since);
    // Before the first commit, there is no row whose absence would give cleanup away.
    if (first.isBefore(oldest.start())
        && (from.lsn().equals(Lsn.ZERO)
            || commits.stream()
                .anyMatch(commit ->
                    !commit.idle()
                        && !commit.lsn().isBefore(since)
                        && commit.lsn().isBefore(oldest.start())))) {
      throw cdc.line()
          .gap(
              "the changes to %s from %s to %s are gone. Cleanup has passed them, or its former capture instance was disabled too soon"
                  .formatted(oldest.table(), first, oldest.start()));
    }
    var stretches = new ArrayList<Stretch>();
    for (int at = 0; at < present.size() && !commits.isEmpty(); at++) {
      first = first.orLater(present.get(at).start());
      Lsn end = commits.getLast().lsn().next();
      if (at + 1 < present.size() && present.get(at + 1).start().isBefore(end)) {
        end = present.get(at + 1).start();
      }
      if (first.isBefore(end)) {
        stretches.add(new Stretch(cdc, present.get(at), first, end));
      }
    }
    return stretches;
  }

  private void remember(CapturedTable table, Lineage lineage) {
    synchronized (registry) {
      if (registry.find(table.id()).filter(table::equals).isPresent()) {
        registry.save(List.of(lineage.entryOf(table.name())));
        LOG.infof(
            "The capture instances of %s have changed: it now has %d.",
            table.name(), lineage.instances().size());
      }
    }
  }

  private static long size(@Nullable Row row) {
    return row == null ? 0 : row.size();
  }
}
