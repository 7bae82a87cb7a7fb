package dev.tailrace.source.postgres;

import dev.tailrace.change.Finding;
import dev.tailrace.postgres.Database;
import java.util.Collection;
import java.util.List;

/// What `doctor` asks of a server and its tables, beyond the checks that capture itself makes.
final class Examination {
  private Examination() {}

  /// @param slot the name of Tailrace's own
  static List<Finding> server(Database database, String slot) {
    Platform platform = Platform.of(database);
    return database
        .sql()
        .list(
"""
SELECT cause, setting, mend FROM (VALUES
  (current_setting('max_slot_wal_keep_size') = '-1',
   'max_slot_wal_keep_size is unlimited, so a slot that is not read can fill the disk. A limit trades that for a gap.',
   'max_slot_wal_keep_size', CASE WHEN $2 THEN '50GB' ELSE '51200' END),
  (current_setting('synchronized_standby_slots', true) = '' AND EXISTS (SELECT FROM pg_replication_slots WHERE slot_type = 'physical'),
   'synchronized_standby_slots is empty, so Tailrace can get ahead of the standby, and a failover then stops it at a gap.',
   'synchronized_standby_slots', (SELECT min(slot_name::text) FROM pg_replication_slots WHERE slot_type = 'physical'))
  ) advice (applies, cause, setting, mend) WHERE applies
UNION ALL
SELECT format('The slot %s is not being read, and keeps %s of log.', slot_name,
              pg_size_pretty(coalesce(pg_current_wal_lsn() - restart_lsn, 0))),
       NULL, CASE slot_name WHEN $1 THEN 'Run tailrace serve.'
            ELSE format('If nothing needs it, run SELECT pg_drop_replication_slot(%L);', slot_name) END
FROM pg_replication_slots WHERE database = current_database() AND NOT active
UNION ALL
SELECT format('The slot %s is about to be invalidated.', slot_name),
       'max_slot_wal_keep_size', ceil(2 * (pg_current_wal_lsn() - restart_lsn) / 1048576) || CASE WHEN $2 THEN 'MB' ELSE '' END
FROM pg_replication_slots WHERE slot_name = $1 AND wal_status = 'unreserved'
""",
            row ->
                Finding.advice(
                    database.url() + ": " + row.getString(0),
                    row.getString(1) instanceof String setting
                        ? platform.set(setting, row.getString(2))
                        : row.getString(2)),
            slot,
            // The services take a bare number of megabytes.
            platform == Platform.OWN);
  }

  /// What would stop a snapshot.
  static List<Finding> reading(Database database, Collection<Long> tables) {
    Object ids = tables.toArray(Long[]::new);
    return database
        .sql()
        .list(
"""
SELECT CASE WHEN row_security_active(oid) THEN format('Row-level security would show a snapshot only part of %s.', oid::regclass)
            ELSE format('A snapshot may not read %s.', oid::regclass) END,
       CASE WHEN row_security_active(oid) THEN format('Run ALTER ROLE %I BYPASSRLS;', current_user)
            ELSE format('Run GRANT SELECT ON %s TO %I;', oid::regclass, current_user) END
FROM pg_class WHERE oid = ANY ($1::bigint[]::oid[]) AND (row_security_active(oid) OR NOT has_table_privilege(oid, 'SELECT'))
""",
            row -> Finding.advice(row.getString(0), row.getString(1)), ids);
  }
}
