package dev.tailrace.source.sqlserver;

import dev.tailrace.change.Failure;
import dev.tailrace.source.relay.Line;
import io.vertx.mutiny.sqlclient.Row;
import java.util.ArrayList;
import java.util.List;

/// What capture depends on in the server, the database and the login.
///
/// @param edition `EngineEdition`
/// @param permitted whether the login may read the schema `cdc`, the catalog and the capture job's
///   state
record Settings(
    int version, int edition, boolean captures, boolean permitted, boolean allowsSnapshots) {
  private static final int SQL_SERVER_2017 = 14;
  private static final int SQL_SERVER_2022 = 16;
  private static final int EXPRESS = 4;
  private static final int AZURE_DATABASE = 5;
  private static final int AZURE_INSTANCE = 8;

  private static final String QUERY =
      """
      SELECT CONVERT(int, PARSENAME(CONVERT(nvarchar(128), SERVERPROPERTY('ProductVersion')), 4)),
        CONVERT(int, SERVERPROPERTY('EngineEdition')), is_cdc_enabled,
        IIF(HAS_PERMS_BY_NAME(QUOTENAME(name), 'DATABASE', 'VIEW DATABASE STATE') = 1
          AND HAS_PERMS_BY_NAME(QUOTENAME(name), 'DATABASE', 'VIEW DEFINITION') = 1
          AND (is_cdc_enabled = 0 OR HAS_PERMS_BY_NAME('cdc', 'SCHEMA', 'SELECT') = 1), 1, 0),
        CONVERT(int, snapshot_isolation_state)
      FROM sys.databases WHERE name = DB_NAME()\
      """;

  static Settings of(Line line) {
    Row row = line.row(QUERY);
    return new Settings(
        row.getInteger(0),
        row.getInteger(1),
        row.getBoolean(2),
        row.getInteger(3) == 1,
        row.getInteger(4) == 1);
  }

  List<Failure> faults(Line line) {
    var faults = new ArrayList<Failure>();
    if (!isAzure() && version < SQL_SERVER_2017) {
      faults.add(line.invalid("the server is older than SQL Server 2017", "Upgrade it."));
    }
    if (edition == EXPRESS) {
      faults.add(
          line.invalid(
              "the Express edition has no change data capture",
              "Use another edition, or give the source a poll interval."));
    } else if (!captures) {
      faults.add(
          line.invalid(
              "change data capture is not enabled for the database",
              "Run EXEC sys.sp_cdc_enable_db; in it."));
    }
    if (!permitted) {
      faults.add(line.invalid("the login may not read all that capture needs", Connections.GRANT));
    }
    return faults;
  }

  /// Whether it has `CURRENT_TIMEZONE_ID`.
  boolean namesItsZone() {
    return isAzure() || version >= SQL_SERVER_2022;
  }

  /// Azure's versions are current, whatever their number.
  private boolean isAzure() {
    return edition == AZURE_DATABASE || edition == AZURE_INSTANCE;
  }
}
