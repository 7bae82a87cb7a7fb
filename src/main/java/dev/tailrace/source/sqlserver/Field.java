package dev.tailrace.source.sqlserver;

import org.jspecify.annotations.Nullable;

/// A column as the catalog describes it.
///
/// @param type with its length or precision, and never an alias
/// @param collation null unless it holds text
/// @param keyOrdinal its place in the primary key from 1, or 0
/// @param readable false if a query would not give its true value
/// @param nameInTable differs from `name` for a change table's column, and is null once that has
///   been dropped from the table
record Field(
    String name,
    String type,
    @Nullable String collation,
    int keyOrdinal,
    boolean readable,
    boolean nullable,
    @Nullable String nameInTable) {
  /// A change table never holds an old value of these types.
  boolean losesOldValues() {
    return type.equals("text") || type.equals("ntext") || type.equals("image");
  }
}
