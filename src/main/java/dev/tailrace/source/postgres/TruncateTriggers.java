package dev.tailrace.source.postgres;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Scripts;
import dev.tailrace.postgres.Sql;
import dev.tailrace.source.TruncatedRows;
import java.util.Set;

/// The BEFORE TRUNCATE triggers that write [TruncatedRows]. They, and the schema of their function,
/// have the log's name.
final class TruncateTriggers {

  private static final String STEPS =
      """
      WITH wanted AS (
        SELECT c.oid FROM unnest($1::bigint[]) id, pg_class c
        WHERE c.oid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_tree(id::oid)) || id::oid)
          AND c.relkind IN ('r', 'p') AND has_table_privilege(c.oid, 'TRIGGER')),
      made AS (SELECT tgrelid AS oid FROM pg_trigger WHERE tgname = $2)
      SELECT format('CREATE TRIGGER %I BEFORE TRUNCATE ON %s EXECUTE FUNCTION %1$I.keep_rows(); ALTER TABLE ONLY %2$s ENABLE ALWAYS TRIGGER %1$I',
                    $2, oid::regclass) FROM (TABLE wanted EXCEPT TABLE made) missing
      UNION ALL
      SELECT format('DROP TRIGGER %I ON %s', $2, oid::regclass) FROM (TABLE made EXCEPT TABLE wanted) spare
      """;

  private final Sql sql;
  private final String name;

  TruncateTriggers(Database database, String name) {
    this.sql = database.sql();
    this.name = name;
  }

  TruncatedRows.Keeping keep(Set<Long> tables) {
    String schema = TableName.quote(name);
    var state =
        sql.row(
            "SELECT to_regnamespace($1) IS NOT NULL, has_database_privilege(current_database(), 'CREATE')",
            schema);
    if (!state.getBoolean(0)) {
      if (tables.isEmpty() || !state.getBoolean(1)) {
        return new TruncatedRows.Keeping("", true);
      }
      sql.script(Scripts.read(TruncateTriggers.class, "keep-rows.sql").replace(":schema", schema));
    }
    boolean settled = true;
    for (String step :
        sql.list(STEPS, row -> row.getString(0), tables.toArray(Long[]::new), name)) {
      settled &= sql.tryScript(ReplicaIdentity.BRIEFLY + step);
    }
    if (tables.isEmpty() && settled) {
      sql.script("DROP SCHEMA " + schema + " CASCADE");
      return new TruncatedRows.Keeping("", true);
    }
    return new TruncatedRows.Keeping(
        sql.row("SELECT key FROM " + schema + ".key").getString(0), settled);
  }
}
