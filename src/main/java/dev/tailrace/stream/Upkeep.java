package dev.tailrace.stream;

import dev.tailrace.capture.Capture;
import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.source.TruncatedRows;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Keeps a source's tracked tables in line with their streams and with the source: prunes, marks
/// what is stale, and follows columns that change while no row does. It runs on its feed's thread.
final class Upkeep {
  private static final Duration INTERVAL = Duration.ofSeconds(2);

  /// A table that a stream is being made on, which is kept though it may have no stream yet.
  record Claim(long id, TableName capturedAs) {}

  /// A table as the catalog had it, which holds for the feed once that has passed `commit`.
  private record Sighting(TableSchema schema, long commit, int layoutVersion) {}

  volatile @Nullable Claim claim;

  private final Capture capture;
  private final FeedStore store;
  private final FeedInbox inbox;
  private final LongConsumer freed;
  private final Map<Long, Map<String, String>> factsSeen = new HashMap<>();
  private final Map<Long, Sighting> sightings = new HashMap<>();
  private Set<String> stale = Set.of();
  private @Nullable String truncateKey;
  private Set<Long> triggered = Set.of();
  private boolean pruning;
  private volatile Instant due = Instant.MIN;

  /// Whether the source and the home are known to hold nothing for streams.
  private boolean clean;

  Upkeep(
      Capture capture,
      FeedStore store,
      FeedInbox inbox,
      List<TableName> tables,
      LongConsumer freed) {
    this.capture = capture;
    this.store = store;
    this.inbox = inbox;
    this.freed = freed;
    inbox.selection = selection(tables.stream());
  }

  void hasten() {
    due = Instant.MIN;
    inbox.alarm.ring();
  }

  /// Returns the time until the next round.
  Duration round(Supplier<ChangeWriter> writer) {
    if (due.isBefore(Instant.now())
        && capture.status().isCapturing()
        && (!clean || claim != null)) {
      due = Instant.now().plus(INTERVAL);
      tidy(writer.get());
      pruning = true;
    }
    if (pruning) {
      pruning = prune();
      clean &= !pruning;
    }
    return pruning ? Duration.ZERO : clean ? INTERVAL : INTERVAL.dividedBy(4);
  }

  /// Has the source log the tracked tables and the claimed one, and says whether their triggers are
  /// in place.
  boolean select(ChangeWriter writer) {
    Claim held = claim;
    Collection<Tracked> tables = writer.tracked().values();
    TableSelection wanted =
        selection(
            Stream.concat(
                tables.stream().map(table -> table.name),
                Stream.ofNullable(held).map(Claim::capturedAs)));
    if (!Set.copyOf(wanted.patterns()).equals(Set.copyOf(inbox.selection.patterns()))) {
      capture.reselect(() -> inbox.selection = wanted);
    }
    triggered =
        Stream.concat(writer.tracked().keySet().stream(), Stream.ofNullable(held).map(Claim::id))
            .collect(Collectors.toSet());
    TruncatedRows.Keeping keeping = capture.log().keepTruncatedRows(triggered);
    truncateKey = keeping.key();
    clean = false;
    return keeping.settled();
  }

  /// Says whether there was anything to prune.
  boolean prune() {
    long bytes = store.prune(claimed());
    freed.accept(bytes);
    return bytes > 0;
  }

  String truncateKey() {
    if (truncateKey == null) {
      truncateKey = capture.log().keepTruncatedRows(store.tracked().keySet()).key();
    }
    return truncateKey;
  }

  private void tidy(ChangeWriter writer) {
    Set<Long> ids = Set.copyOf(writer.tracked().keySet());
    if (!ids.isEmpty()) {
      capture.log().obstaclesToStreams(ids).forEach(store::breakOff);
    }
    List<String> nowStale = store.tidy(claimed());
    nowStale.stream()
        .filter(each -> !stale.contains(each))
        .forEach(each ->
            capture
                .status()
                .note("STALE", each + "\nMake it anew with CREATE OR REPLACE STREAM, or drop it."));
    stale = Set.copyOf(nowStale);
    capture.status().staleStreams(stale.size());
    writer.reloadTables();
    clean = select(writer) && triggered.isEmpty() && stale.isEmpty();
    factsSeen.keySet().retainAll(triggered);
    sightings.keySet().retainAll(triggered);
    List.copyOf(writer.tracked().values()).forEach(table -> followColumns(table, writer));
  }

  /// The log describes a table only with its next change.
  private void followColumns(Tracked table, ChangeWriter writer) {
    Map<String, String> facts =
        capture.tables().find(table.tableId).map(CapturedTable::facts).orElse(Map.of());
    if (sightings.get(table.tableId) instanceof Sighting sighting) {
      if (inbox.hasSettled(sighting.commit())) {
        if (sighting.layoutVersion() == table.layoutVersion) {
          writer.follow(table, sighting.schema());
        } else {
          factsSeen.remove(table.tableId);
        }
        sightings.remove(table.tableId);
      }
    } else if (!facts.equals(factsSeen.get(table.tableId))) {
      capture
          .log()
          .describe(table.tableId)
          .filter(schema -> new LayoutChange(table.layout, schema).isNeeded())
          .ifPresent(schema ->
              sightings.put(
                  table.tableId, new Sighting(schema, capture.log().flush(), table.layoutVersion)));
      factsSeen.put(table.tableId, facts);
    }
  }

  private long claimed() {
    return claim instanceof Claim held ? held.id() : 0;
  }

  private static TableSelection selection(Stream<TableName> tables) {
    List<TableName> names = tables.toList();
    return new TableSelection(
        names.isEmpty()
            ? List.of()
            : Stream.concat(names.stream(), Stream.of(TruncatedRows.NAME))
                .map(TablePattern::of)
                .toList());
  }
}
