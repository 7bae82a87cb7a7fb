package dev.tailrace.diff;

import dev.tailrace.change.Row;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// The path for two keyed tables in one PostgreSQL database: one join, in one snapshot.
record FullJoin(PostgresSides sides) implements Candidates {
  @Override
  public void find(Sink sink, Tally tally) {
    BothSides.run(sides.pairing(), sides::checkKey);
    int oldWidth = sides.width(Version.OLD);
    int width = oldWidth + sides.width(Version.NEW);
    int[] ofOld = IntStream.range(0, oldWidth).toArray();
    int[] ofNew = IntStream.range(oldWidth, width).toArray();
    Pair key = sides.pairing().key().getFirst();
    sides
        .tables(Version.OLD)
        .query(
            query(),
            width,
            read -> {
              tally.add(read.rows().size());
              for (Row row : read.rows()) {
                sink.accept(half(row, ofOld, key.old()), half(row, ofNew, key.now()));
              }
            });
  }

  /// No key is null, so a side that has none has no row.
  private static @Nullable Row half(Row row, int[] columns, Field key) {
    int at = columns[key.index()];
    return row.hasValue(at) || !row.isAvailable(at)
        ? row.copy(columns, new byte[columns.length][])
        : null;
  }

  private String query() {
    Pair key = sides.pairing().key().getFirst();
    return "SELECT %s, %s FROM %s FULL JOIN %s ON %s WHERE old.%s IS NULL OR new.%s IS NULL%s"
        .formatted(
            sides.columns(Version.OLD),
            sides.columns(Version.NEW),
            sides.from(Version.OLD),
            sides.from(Version.NEW),
            sides.key().stream()
                .map(image -> image.in(Version.OLD) + " = " + image.in(Version.NEW))
                .collect(Collectors.joining(" AND ")),
            key.old().quoted(),
            key.now().quoted(),
            sides.values().stream()
                .map(image ->
                    " OR " + image.in(Version.OLD) + " IS DISTINCT FROM " + image.in(Version.NEW))
                .collect(Collectors.joining()));
  }
}
