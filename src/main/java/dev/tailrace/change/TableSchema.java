package dev.tailrace.change;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// A table as it was when a change was written. Changes share an instance until the table changes,
/// so whatever is derived from one can be kept by identity.
public final class TableSchema {

  private final long id;
  private final TableName name;
  private final List<Column> columns;
  private final List<Integer> key;
  private final @Nullable TableName comparedWith;

  /// @param id the database's own number for the table, which survives a rename
  /// @param key the key's columns, as indexes into `columns`; empty for a keyless table
  public TableSchema(long id, TableName name, List<Column> columns, List<Integer> key) {
    this(id, name, columns, key, null);
  }

  private TableSchema(
      long id,
      TableName name,
      List<Column> columns,
      List<Integer> key,
      @Nullable TableName comparedWith) {
    this.comparedWith = comparedWith;
    this.id = id;
    this.name = name;
    this.columns = List.copyOf(columns);
    this.key = List.copyOf(key);
  }

  public long id() {
    return id;
  }

  public TableName name() {
    return name;
  }

  public List<Column> columns() {
    return columns;
  }

  public List<Integer> key() {
    return key;
  }

  /// Whether both have the same key, and columns of the same names and types.
  public boolean isLike(TableSchema other) {
    return key.equals(other.key)
        && columns.size() == other.columns.size()
        && IntStream.range(0, columns.size())
            .allMatch(at ->
                columns.get(at).name().equals(other.columns.get(at).name())
                    && columns.get(at).type().equals(other.columns.get(at).type()));
  }

  /// The schema of the differences from an older table. All such share one id, which no table has,
  /// so that what is kept by id neither grows nor loses a captured table's entry.
  public TableSchema differingFrom(TableName old) {
    return new TableSchema(0, name, columns, key, old);
  }

  /// The table that the old rows are from, if the changes are differences and not the log's.
  public @Nullable TableName comparedWith() {
    return comparedWith;
  }

  /// The tables whose values its changes hold.
  public List<TableName> origins() {
    return comparedWith == null ? List.of(name) : List.of(name, comparedWith);
  }
}
