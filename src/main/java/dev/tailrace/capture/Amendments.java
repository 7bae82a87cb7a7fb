package dev.tailrace.capture;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Change;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Brings a scan's rows up to date with the changes that it does not show. A row is known by its
/// key, or else by all its values, so there may be several of one.
final class Amendments implements Amending {
  /// What has become of one row: null if it is deleted.
  private static final class Fate {
    @Nullable Row row;
  }

  private final List<Integer> identity;
  private final Map<List<?>, Deque<Fate>> byOrigin = new HashMap<>();
  private final Set<Fate> unmatched = new LinkedHashSet<>();

  Amendments(TableSchema table, List<Change> unseen) {
    this.identity =
        table.key().isEmpty()
            ? IntStream.range(0, table.columns().size()).boxed().toList()
            : table.key();
    var byPresent = new HashMap<List<?>, Deque<Fate>>();
    for (Change change : unseen) {
      Fate fate = change.before() instanceof Row before ? take(byPresent, before) : null;
      if (fate == null) {
        fate = new Fate();
        unmatched.add(fate);
        if (change.before() instanceof Row before) {
          put(byOrigin, before, fate);
        }
      }
      fate.row =
          change.after() instanceof Row after
              ? after.filledFrom(requireNonNullElse(fate.row, after))
              : null;
      if (fate.row != null) {
        put(byPresent, fate.row, fate);
      }
    }
  }

  @Override
  public @Nullable Row apply(Row scanned) {
    if (byOrigin.isEmpty() || !(take(byOrigin, scanned) instanceof Fate fate)) {
      return scanned;
    }
    unmatched.remove(fate);
    return fate.row == null ? null : fate.row.filledFrom(scanned);
  }

  @Override
  public List<Row> others() {
    return unmatched.stream().flatMap(fate -> Stream.ofNullable(fate.row)).toList();
  }

  private void put(Map<List<?>, Deque<Fate>> index, Row row, Fate fate) {
    index.computeIfAbsent(row.valuesOf(identity), _ -> new ArrayDeque<>(1)).add(fate);
  }

  private @Nullable Fate take(Map<List<?>, Deque<Fate>> index, Row row) {
    return index.get(row.valuesOf(identity)) instanceof Deque<Fate> fates ? fates.poll() : null;
  }
}
