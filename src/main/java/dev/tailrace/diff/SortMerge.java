package dev.tailrace.diff;

import dev.tailrace.change.Row;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/// The path for any two sides: sorts each by its key, or by all its values if it has none, and
/// merges them.
///
/// @param reader gives a side's rows, or those that a server could not rule out
record SortMerge(Pairing pairing, BiConsumer<Version, Consumer<List<Row>>> reader)
    implements Candidates {
  static SortMerge ofEveryRow(Pairing pairing) {
    return new SortMerge(pairing, (version, sink) -> pairing.in(version).read(sink));
  }

  @Override
  public void find(Sink sink, Tally tally) {
    try (var old = new Sorter();
        var now = new Sorter()) {
      BothSides.run(pairing, version -> sort(version, version == Version.OLD ? old : now, tally));
      boolean keyed = !pairing.key().isEmpty();
      Sorter.merge(
          old,
          now,
          (before, after) -> {
            tally.check();
            if (keyed || before == null || after == null) {
              sink.accept(
                  before == null ? null : row(Version.OLD, before),
                  after == null ? null : row(Version.NEW, after));
            }
          });
    }
  }

  private void sort(Version version, Sorter sorter, Tally tally) {
    var canonical = new Canonical();
    reader.accept(
        version,
        rows -> {
          for (Row row : rows) {
            for (Pair pair : pairing.identity()) {
              canonical.add(row, pair.in(version), pair.kind());
            }
            if (BadKey.isNull(pairing, version, row)) {
              throw BadKey.of(pairing, version, row);
            }
            sorter.add(Keyed.pack(canonical.take(), row, width(version)));
          }
          tally.add(rows.size());
        });
    if (!pairing.key().isEmpty()) {
      refuseDuplicates(version, sorter, tally);
    }
  }

  private void refuseDuplicates(Version version, Sorter sorter, Tally tally) {
    byte[] last = null;
    for (byte[] each : sorter) {
      tally.check();
      if (last != null && Keyed.compare(last, each) == 0) {
        throw BadKey.of(pairing, version, row(version, each));
      }
      last = each;
    }
  }

  private Row row(Version version, byte[] keyed) {
    return Keyed.row(keyed, width(version));
  }

  private int width(Version version) {
    return pairing.in(version).schema().columns().size();
  }
}
