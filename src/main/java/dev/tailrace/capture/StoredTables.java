package dev.tailrace.capture;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.store.Ownership;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// A source's captured tables, kept in the home database and read from memory.
final class StoredTables implements TableRegistry {

  private volatile Map<Long, CapturedTable> tables = new ConcurrentHashMap<>();
  private volatile @Nullable Ownership owner;

  private volatile Omissions omissions = (_, _, _) -> {};

  interface Omissions {
    void note(CapturedTable table, String what, boolean rows);
  }

  void reportOmissionsTo(Omissions listener) {
    omissions = listener;
  }

  @Override
  public void noteOmitted(CapturedTable table, String what, boolean rows) {
    omissions.note(table, what, rows);
  }

  void load(List<CapturedTable> stored) {
    tables = stored.stream().collect(Collectors.toConcurrentMap(CapturedTable::id, table -> table));
  }

  void writeAs(Ownership ownership) {
    owner = ownership;
  }

  @Override
  public Collection<CapturedTable> all() {
    return List.copyOf(tables.values());
  }

  @Override
  public Optional<CapturedTable> find(long id) {
    return Optional.ofNullable(tables.get(id));
  }

  @Override
  public void save(List<CapturedTable> changed) {
    if (!changed.isEmpty()) {
      requireNonNull(owner).saveTables(changed);
      changed.forEach(table -> tables.put(table.id(), table));
    }
  }

  @Override
  public void forget(List<CapturedTable> gone) {
    if (!gone.isEmpty()) {
      requireNonNull(owner).forgetTables(gone);
      gone.forEach(table -> tables.remove(table.id()));
    }
  }
}
