package dev.tailrace.source.postgres;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import dev.tailrace.source.postgres.Catalog.Member;
import org.jspecify.annotations.Nullable;

/// Decides and sets what the log holds of a table's old rows. `FULL` gives whole old rows, but a
/// published table whose identity is unusable makes the application's UPDATE and DELETE fail.
final class ReplicaIdentity {

  static final String FULL = "full";
  static final String DEFAULT = "default";
  private static final String INDEX = "index:";

  /// While `ALTER TABLE` waits for its lock, the application's statements queue behind it.
  static final String BRIEFLY = "SET LOCAL lock_timeout = '100ms';";

  sealed interface Verdict {
    /// The identity is right as it is.
    record Keep() implements Verdict {}

    record Replace(String identity) implements Verdict {}

    /// Writes work, but old rows are not whole.
    record Partial(String why) implements Verdict {}

    /// No identity lets the application's writes work while the table is published.
    record Unusable(String why, String mend) implements Verdict {}
  }

  private ReplicaIdentity() {}

  /// @param original the identity that Tailrace replaced, if it did
  /// @param captured whether the table is captured already. If its identity has been set back to a
  ///   key since, someone wanted that.
  static Verdict judge(Member table, @Nullable String original, boolean captured) {
    boolean keyed = !table.identityKey().isEmpty();
    if (table.clash() == null) {
      if (table.isFull()) {
        return new Verdict.Keep();
      }
      return keyed && captured && original != null
          ? new Verdict.Partial("its replica identity is not FULL")
          : new Verdict.Replace(FULL);
    }
    if (keyed) {
      return new Verdict.Partial(table.clash());
    }
    if (original != null && original.startsWith(INDEX) && table.isFull()) {
      return new Verdict.Replace(original);
    }
    if (!table.primaryKey().isEmpty() && (original != null || !table.isFull())) {
      return new Verdict.Replace(DEFAULT);
    }
    return new Verdict.Unusable(
        "its replica identity has to be a key, because " + table.clash(),
        table.primaryKey().isEmpty()
            ? "Give it a primary key: ALTER TABLE " + table.name() + " ADD PRIMARY KEY (…);"
            : "Run ALTER TABLE " + table.name() + " REPLICA IDENTITY DEFAULT;");
  }

  static boolean isIndex(String identity) {
    return identity.startsWith(INDEX);
  }

  /// Returns false, with nothing changed, if the table is in use for more than a moment.
  static boolean set(Sql sql, TableName table, String identity) {
    String clause =
        switch (identity) {
          case FULL -> "FULL";
          case DEFAULT -> "DEFAULT";
          case String index when isIndex(index) ->
              usingIndex(sql, table, index.substring(INDEX.length()));
          default -> "NOTHING";
        };
    return sql.tryScript(
        Publication.PATIENT
            + "LOCK TABLE ONLY "
            + table.quoted()
            + " IN SHARE UPDATE EXCLUSIVE MODE;"
            + BRIEFLY
            + "ALTER TABLE ONLY "
            + table.quoted()
            + " REPLICA IDENTITY "
            + clause);
  }

  /// The index may have been dropped, or lost what made it fit, since it was the identity.
  private static String usingIndex(Sql sql, TableName table, String index) {
    String fit =
        """
        SELECT EXISTS (
          SELECT FROM pg_index i JOIN pg_class x ON x.oid = i.indexrelid
          WHERE i.indrelid = to_regclass($1) AND x.relname = $2 AND i.indisunique AND i.indisvalid
            AND i.indimmediate AND i.indpred IS NULL AND i.indexprs IS NULL
            AND NOT EXISTS (SELECT FROM pg_attribute
                            WHERE attrelid = i.indrelid AND attnum = ANY (i.indkey) AND NOT attnotnull))
        """;
    return sql.row(fit, table.quoted(), index).getBoolean(0)
        ? "USING INDEX " + TableName.quote(index)
        : "DEFAULT";
  }
}
