package dev.tailrace.source.postgres;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Sql;

/// Who runs a server, which decides how it is set up. The managed services refuse `ALTER SYSTEM`.
enum Platform {
  OWN(""),
  RDS("the instance's DB parameter group"),
  AURORA("the DB cluster parameter group"),
  CLOUD_SQL("the instance's database flags"),
  AZURE("the server parameters");

  /// A role is asked for first, since a setting may be one that only some roles may see.
  private static final String DETECT =
      """
      SELECT CASE WHEN EXISTS (SELECT FROM pg_proc WHERE proname = 'aurora_version') THEN 'AURORA'
                  WHEN to_regrole('rds_replication') IS NOT NULL THEN 'RDS'
                  WHEN to_regrole('cloudsqlsuperuser') IS NOT NULL THEN 'CLOUD_SQL'
                  WHEN to_regrole('azure_pg_admin') IS NOT NULL THEN 'AZURE'
                  WHEN current_setting('rds.logical_replication', true) <> '' THEN 'RDS'
                  WHEN current_setting('cloudsql.logical_decoding', true) <> '' THEN 'CLOUD_SQL'
                  WHEN current_setting('azure.extensions', true) IS NOT NULL THEN 'AZURE'
                  ELSE 'OWN' END
      """;

  private final String settings;

  Platform(String settings) {
    this.settings = settings;
  }

  static Platform of(Database database) {
    return valueOf(database.sql().row(DETECT).getString(0));
  }

  String enableLogicalDecoding() {
    return switch (this) {
      case RDS, AURORA -> setAndRestart("rds.logical_replication", "1");
      case CLOUD_SQL -> setAndRestart("cloudsql.logical_decoding", "on");
      case OWN, AZURE -> setAndRestart("wal_level", "logical");
    };
  }

  String setAndRestart(String name, String value) {
    return this == OWN
        ? "Run ALTER SYSTEM SET %s = %s; and restart PostgreSQL.".formatted(name, value)
        : "Set %s to %s in %s, and restart the server.".formatted(name, value, settings);
  }

  String set(String name, String value) {
    return this == OWN
        ? "Run ALTER SYSTEM SET %s = %s; SELECT pg_reload_conf();"
            .formatted(name, Sql.literal(value))
        : "Set %s to %s in %s, if the service offers it.".formatted(name, value, settings);
  }

  /// Amazon gives nobody the attribute, and has a role in its place.
  String grantReplication(String role) {
    return this == RDS || this == AURORA
        ? "GRANT rds_replication TO " + TableName.quote(role) + ";"
        : "ALTER ROLE " + TableName.quote(role) + " REPLICATION;";
  }
}
