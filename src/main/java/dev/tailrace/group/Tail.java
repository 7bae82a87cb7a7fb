package dev.tailrace.group;

import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.event.ChangeData;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A sample of a group's latest changes, which is taken only while someone looks.
public final class Tail {
  private static final Duration ATTENTION = Duration.ofSeconds(10);
  private static final int KEPT = 30;
  private static final int MAX_ROW_BYTES = 64 * 1024;
  private static final int MAX_CHARACTERS = 200;

  /// @param before and `after` are null for SQL's null, and where there is no such value
  public record Cell(
      String column, @Nullable String before, @Nullable String after, boolean changed) {}

  /// @param cells empty if the row is too large to show
  public record Entry(Instant time, String operation, String table, List<Cell> cells) {}

  private record Sampled(Change change, GroupEvents events) {}

  private final Deque<Sampled> latest = new ArrayDeque<>(0);
  private long watchedUntil = System.nanoTime();

  /// Rows are copied, so that none keeps its batch in memory.
  synchronized void offer(ChangeBatch batch, GroupEvents events) {
    if (System.nanoTime() - watchedUntil >= 0) {
      latest.clear();
      return;
    }
    List<Change> changes = batch.changes();
    for (Change change : changes.subList(Math.max(0, changes.size() - KEPT), changes.size())) {
      boolean small =
          change.cutFrom() == 0
              && Stream.of(change.before(), change.after())
                  .allMatch(row -> row == null || row.size() <= MAX_ROW_BYTES);
      latest.addFirst(
          new Sampled(
              change.as(
                  change.operation(),
                  small ? copy(change.before()) : null,
                  small ? copy(change.after()) : null),
              events));
      if (latest.size() > KEPT) {
        latest.removeLast();
      }
    }
  }

  /// With the group's filters and masks applied.
  List<Entry> read() {
    List<Sampled> sample;
    synchronized (this) {
      watchedUntil = System.nanoTime() + ATTENTION.toNanos();
      sample = List.copyOf(latest);
    }
    return sample.stream()
        .flatMap(each -> shaped(each.change(), each.events()).stream())
        .map(Tail::entry)
        .toList();
  }

  private static List<Change> shaped(Change change, GroupEvents events) {
    if (change.before() == null && change.after() == null) {
      return List.of(change);
    }
    try {
      return events
          .group()
          .shape()
          .apply(
              new ChangeBatch(List.of(change), new Checkpoint(change.position(), 0), 0, true),
              events.credentials())
          .changes();
    } catch (Failure _) {
      return List.of(); // The group reports it.
    }
  }

  private static Entry entry(Change change) {
    var data = new ChangeData(change.table());
    Row before = change.before();
    Row after = change.after();
    List<Column> columns = change.table().columns();
    return new Entry(
        Instant.EPOCH.plus(change.transaction().commitMicros(), ChronoUnit.MICROS),
        change.operation().name(),
        change.table().name().toString(),
        IntStream.range(0, columns.size())
            .filter(
                at -> Stream.of(before, after).anyMatch(row -> row != null && !row.isOmitted(at)))
            .mapToObj(at ->
                new Cell(
                    columns.get(at).name(),
                    text(data, before, at),
                    text(data, after, at),
                    before != null && after != null && before.differs(at, after)))
            .toList());
  }

  private static @Nullable String text(ChangeData data, @Nullable Row row, int column) {
    if (row == null || row.isOmitted(column)) {
      return null;
    }
    String text = row.isAvailable(column) ? data.text(row, column) : "(unavailable)";
    return text == null || text.codePointCount(0, text.length()) <= MAX_CHARACTERS
        ? text
        : text.substring(0, text.offsetByCodePoints(0, MAX_CHARACTERS)) + "…";
  }

  private static @Nullable Row copy(@Nullable Row row) {
    return row == null ? null : row.filledFrom(row);
  }
}
