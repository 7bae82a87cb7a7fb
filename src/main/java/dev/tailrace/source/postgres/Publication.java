package dev.tailrace.source.postgres;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;

/// The [publication](https://www.postgresql.org/docs/18/sql-createpublication.html) that lists the
/// captured tables.
final class Publication {

  static final String EVERY_OPERATION = "publish = 'insert, update, delete, truncate'";

  /// The lock that these statements take stops no reader and no writer. Waiting for longer than
  /// `deadlock_timeout` makes an autovacuum give way.
  static final String PATIENT = "SET LOCAL lock_timeout = '1500ms';";

  /// Each table takes an entry in the server's lock table, which about 13,000 would fill.
  static final int TABLES_PER_TRANSACTION = 200;

  private final Database database;
  private final String name;

  Publication(Database database, String name) {
    this.database = database;
    this.name = name;
  }

  void checkRight() {
    var right = database.sql().row("SELECT has_database_privilege(current_database(), 'CREATE')");
    if (!right.getBoolean(0)) {
      PostgresUrl url = database.url();
      throw database
          .errors()
          .invalid(
              "the role " + url.user() + " may not create a publication",
              "Run GRANT CREATE ON DATABASE %s TO %s;"
                  .formatted(TableName.quote(url.database()), TableName.quote(url.user())));
    }
  }

  /// Whether it exists and publishes every operation.
  boolean isWhole() {
    return state().orElse(false);
  }

  void createOrRepair() {
    String options = EVERY_OPERATION + ", publish_via_partition_root = true";
    if (Catalog.version(database) >= 18) {
      options += ", publish_generated_columns = stored";
    }
    String statement =
        state().isPresent() ? "ALTER PUBLICATION %s SET (%s)" : "CREATE PUBLICATION %s WITH (%s)";
    database.sql().script(statement.formatted(TableName.quote(name), options));
  }

  void drop() {
    database.sql().script("DROP PUBLICATION IF EXISTS " + TableName.quote(name));
  }

  /// The number of each member's entry, by table. Taking a table out and back in changes it.
  Map<Long, Long> members() {
    return database
        .sql()
        .list(
            """
            SELECT r.prrelid::bigint, r.oid::bigint
            FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
            WHERE p.pubname = $1
            """,
            row -> Map.entry(row.getLong(0), row.getLong(1)),
            name)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /// Adds those tables that are not locked.
  void add(List<TableName> tables) {
    alter("ADD", tables);
  }

  boolean remove(List<TableName> tables) {
    return alter("DROP", tables);
  }

  private boolean alter(String verb, List<TableName> tables) {
    boolean done = true;
    for (var some :
        tables.stream().gather(Gatherers.windowFixed(TABLES_PER_TRANSACTION)).toList()) {
      String list =
          some.stream().map(table -> "ONLY " + table.quoted()).collect(Collectors.joining(", "));
      done &=
          database
              .sql()
              .tryScript(
                  PATIENT
                      + "ALTER PUBLICATION %s %s TABLE %s"
                          .formatted(TableName.quote(name), verb, list));
    }
    return done;
  }

  private Optional<Boolean> state() {
    return database
        .sql()
        .find(
            """
            SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot
            FROM pg_publication WHERE pubname = $1
            """,
            row -> row.getBoolean(0),
            name);
  }
}
