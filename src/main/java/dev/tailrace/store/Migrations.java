package dev.tailrace.store;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Scripts;
import dev.tailrace.postgres.Sql;

/// Brings the schema `tailrace` up to date, all at once or not at all. A migration is the resource
/// `migrations/N.sql`, and is never edited once it has been released.
final class Migrations {

  static final int LATEST = 9;

  private Migrations() {}

  static boolean haveRun(Sql sql) {
    return sql.row(
            "SELECT EXISTS (SELECT FROM pg_tables WHERE schemaname = 'tailrace' AND tablename = 'migrations')")
        .getBoolean(0);
  }

  /// Says whether the schema is there and up to date, and fails if it could not be made so.
  static boolean check(Database database) {
    database.requireDirect();
    Sql sql = database.sql();
    if (haveRun(sql)) {
      return version(database, sql) == LATEST;
    }
    if (!sql.row(
            "SELECT coalesce(has_schema_privilege(to_regnamespace('tailrace'), 'CREATE'), has_database_privilege(current_database(), 'CREATE'))")
        .getBoolean(0)) {
      String role = TableName.quote(database.url().user());
      throw database
          .errors()
          .invalid(
              "the role " + role + " may not create Tailrace's tables",
              "Run CREATE SCHEMA IF NOT EXISTS tailrace; ALTER SCHEMA tailrace OWNER TO "
                  + role
                  + ";");
    }
    return false;
  }

  static void run(Database database) {
    database.requireDirect();
    database.inTransaction(sql -> {
      sql.script("SELECT pg_advisory_xact_lock(hashtext('tailrace.migrations'))");
      if (!haveRun(sql)) {
        install(sql);
      }
      int version = version(database, sql);
      for (int next = version + 1; next <= LATEST; next++) {
        sql.script(Scripts.read(Migrations.class, "migrations/" + next + ".sql"));
        sql.execute("INSERT INTO tailrace.migrations (version) VALUES ($1)", next);
      }
      if (version < LATEST) {
        sql.script(Scripts.read(Migrations.class, "grants.sql"));
      }
    });
  }

  private static int version(Database database, Sql sql) {
    int version =
        sql.row("SELECT coalesce(max(version), 0) FROM tailrace.migrations").getInteger(0);
    if (version > LATEST) {
      throw database
          .errors()
          .invalid(
              "its schema is at version %d, and this Tailrace knows only %d"
                  .formatted(version, LATEST),
              "Run the newer release.");
    }
    return version;
  }

  private static void install(Sql sql) {
    if (sql.row("SELECT to_regnamespace('tailrace') IS NULL").getBoolean(0)) {
      sql.script("CREATE SCHEMA tailrace;" + Scripts.read(Migrations.class, "private.sql"));
    }
    sql.script(
        """
        CREATE TABLE tailrace.migrations (
          version int PRIMARY KEY,
          applied_at timestamptz NOT NULL DEFAULT now())
        """);
  }
}
