package dev.tailrace.diff;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Sorts any number of [Keyed] rows in bounded memory. They can then be read more than once.
final class Sorter implements Iterable<byte[]>, AutoCloseable {
  private static final int HELD_BYTES = 8 << 20;

  /// An array's header, and its place in the list.
  private static final int OVERHEAD_BYTES = 32;

  /// So many runs of one length become a longer one. Reading a run takes a buffer and a file.
  private static final int FAN_IN = 64;

  /// @param merges how often its rows have been merged
  private record Run(Spool rows, int merges) {}

  private final int limit;
  private final List<byte[]> held = new ArrayList<>();
  private final List<Run> runs = new ArrayList<>();
  private long heldBytes;

  Sorter() {
    this(HELD_BYTES);
  }

  Sorter(int limit) {
    this.limit = limit;
  }

  /// Gives the rows of equal keys in pairs, and each other row with null.
  static void merge(Sorter old, Sorter now, BiConsumer<byte @Nullable [], byte @Nullable []> sink) {
    Iterator<byte[]> olds = old.iterator();
    Iterator<byte[]> news = now.iterator();
    byte[] before = next(olds);
    byte[] after = next(news);
    while (before != null || after != null) {
      int order = before == null ? 1 : after == null ? -1 : Keyed.compare(before, after);
      sink.accept(order <= 0 ? before : null, order >= 0 ? after : null);
      before = order <= 0 ? next(olds) : before;
      after = order >= 0 ? next(news) : after;
    }
  }

  void add(byte[] keyed) {
    held.add(keyed);
    heldBytes += keyed.length + OVERHEAD_BYTES;
    if (heldBytes >= limit) {
      spill();
    }
  }

  @Override
  public Iterator<byte[]> iterator() {
    held.sort(Keyed::compare);
    return new Interleaving(
        Stream.concat(runs.stream().map(run -> run.rows().iterator()), Stream.of(held.iterator()))
            .toList());
  }

  @Override
  public void close() {
    runs.forEach(run -> run.rows().close());
  }

  private void spill() {
    held.sort(Keyed::compare);
    held.forEach(newRun(0)::add);
    held.clear();
    heldBytes = 0;
    while (runs.size() >= FAN_IN
        && runs.get(runs.size() - FAN_IN).merges() == runs.getLast().merges()) {
      List<Run> merged = List.copyOf(runs.subList(runs.size() - FAN_IN, runs.size()));
      new Interleaving(merged.stream().map(run -> run.rows().iterator()).toList())
          .forEachRemaining(newRun(merged.getFirst().merges() + 1)::add);
      merged.forEach(run -> run.rows().close());
      runs.removeAll(merged);
    }
  }

  private Spool newRun(int merges) {
    runs.add(new Run(new Spool(), merges));
    return runs.getLast().rows();
  }

  private static byte @Nullable [] next(Iterator<byte[]> rows) {
    return rows.hasNext() ? rows.next() : null;
  }
}
