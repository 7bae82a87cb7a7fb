package dev.tailrace.capture;

import dev.tailrace.change.Change;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Amends the rows of a scan that may show some of these changes already. Each has whole rows and a
/// key, so the last change to a key says what that row is, whatever the scan found.
final class LatestRows implements Amending {
  private final List<Integer> key;
  private final Map<List<?>, Optional<Row>> latest = new HashMap<>();
  private final Map<List<?>, Row> unmatched = new LinkedHashMap<>();

  LatestRows(TableSchema table, List<Change> changes) {
    this.key = table.key();
    for (Change change : changes) {
      // The scan holds off DDL, so it shows that and all before it.
      if (change.operation() == Operation.TRUNCATE || !change.table().isLike(table)) {
        latest.clear();
        continue;
      }
      if (change.before() instanceof Row before) {
        latest.put(before.valuesOf(key), Optional.empty());
      }
      if (change.after() instanceof Row after) {
        latest.put(after.valuesOf(key), Optional.of(after));
      }
    }
    latest.forEach((values, row) -> row.ifPresent(present -> unmatched.put(values, present)));
  }

  @Override
  public @Nullable Row apply(Row scanned) {
    if (latest.isEmpty()) {
      return scanned;
    }
    List<?> values = scanned.valuesOf(key);
    unmatched.remove(values);
    return latest.getOrDefault(values, Optional.of(scanned)).orElse(null);
  }

  @Override
  public List<Row> others() {
    return List.copyOf(unmatched.values());
  }
}
