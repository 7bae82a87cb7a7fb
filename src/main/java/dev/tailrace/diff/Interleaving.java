package dev.tailrace.diff;

import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;

/// Sorted runs of [Keyed] rows, as one.
final class Interleaving implements Iterator<byte[]> {
  private static final class Head {
    final Iterator<byte[]> rest;
    byte[] row;

    Head(Iterator<byte[]> run) {
      this.rest = run;
      this.row = run.next();
    }
  }

  private final PriorityQueue<Head> heads =
      new PriorityQueue<>((one, other) -> Keyed.compare(one.row, other.row));

  Interleaving(List<Iterator<byte[]>> runs) {
    runs.stream().filter(Iterator::hasNext).map(Head::new).forEach(heads::add);
  }

  @Override
  public boolean hasNext() {
    return !heads.isEmpty();
  }

  @Override
  public byte[] next() {
    Head first = heads.remove();
    byte[] row = first.row;
    if (first.rest.hasNext()) {
      first.row = first.rest.next();
      heads.add(first);
    }
    return row;
  }
}
