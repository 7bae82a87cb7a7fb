package dev.tailrace.source.postgres;

import dev.tailrace.postgres.Sql;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;

/// What the catalog says of a table or a view, beyond its schema. Columns are given by name.
///
/// @param stored whether it is a table, whose rows have a place
/// @param referenced whether a foreign key points at it
/// @param uniqueKeys the columns of each index that allows no two rows with the same values
/// @param fixedIdentities those that are `GENERATED ALWAYS AS IDENTITY`
/// @param sequenced those that a sequence fills
public record TableTraits(
    boolean stored,
    boolean referenced,
    List<List<String>> uniqueKeys,
    Set<String> notNull,
    Set<String> generated,
    Set<String> fixedIdentities,
    Set<String> sequenced) {
  private static final String COLUMNS =
      """
      SELECT attname::text,
             attnotnull AND NOT EXISTS (
               SELECT FROM pg_constraint
               WHERE conrelid = attrelid AND contype = 'n' AND attnum = ANY (conkey) AND NOT convalidated),
             attgenerated <> '', attidentity = 'a',
             attidentity <> '' OR coalesce(pg_get_expr(adbin, adrelid) LIKE 'nextval(%', false)
      FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
      WHERE attrelid = $1::bigint::oid AND attnum > 0 AND NOT attisdropped
      """;

  /// No constraint holds for the children that are not partitions, nor for a foreign table.
  private static final String TABLE =
      """
      SELECT relkind IN ('r', 'p'), EXISTS (SELECT FROM pg_constraint WHERE confrelid = c.oid),
             relkind IN ('p', 'm') OR relkind = 'r' AND NOT relhassubclass
      FROM pg_class c WHERE oid = $1::bigint::oid
      """;

  private static final String UNIQUE_KEYS =
      "SELECT "
          + Catalog.INDEX_COLUMNS
          + """
          FROM pg_index i
          WHERE indrelid = $1::bigint::oid AND indisunique AND indisvalid AND indpred IS NULL AND indexprs IS NULL
          """;

  static TableTraits read(Sql sql, long id) {
    var table = sql.row(TABLE, id);
    var columns = sql.list(COLUMNS, row -> row, id);
    IntFunction<Set<String>> flagged =
        flag ->
            columns.stream()
                .filter(row -> row.getBoolean(flag))
                .map(row -> row.getString(0))
                .collect(Collectors.toUnmodifiableSet());
    boolean constrained = table.getBoolean(2);
    return new TableTraits(
        table.getBoolean(0),
        table.getBoolean(1),
        constrained
            ? sql.list(UNIQUE_KEYS, row -> List.of(row.getArrayOfStrings(0)), id)
            : List.of(),
        constrained ? flagged.apply(1) : Set.of(),
        flagged.apply(2),
        flagged.apply(3),
        flagged.apply(4));
  }

  /// Whether constraints rule out both a duplicate and a null in these columns.
  public boolean guarantees(List<String> key) {
    return notNull.containsAll(key) && uniqueKeys.stream().anyMatch(key::containsAll);
  }
}
