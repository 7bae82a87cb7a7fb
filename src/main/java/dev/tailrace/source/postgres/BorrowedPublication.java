package dev.tailrace.source.postgres;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What a publication that someone else has made sends.
final class BorrowedPublication {

  /// @param omitted the operations that it leaves out, or empty
  /// @param viaRoot whether a partition's changes bear the name of its partitioned table
  record State(String omitted, boolean viaRoot) {}

  /// @param membership the number of the table's own entry, or else of the publication
  /// @param limit what a row filter or a column list lets through, or null for everything
  record Published(long membership, @Nullable String limit) {}

  /// PostgreSQL 14 has neither filters nor column lists, so those are read through JSON.
  private static final String TABLES =
      """
      SELECT c.oid::bigint, coalesce(r.oid, p.oid)::bigint,
             nullif(concat_ws(' and ',
               'the rows where ' || (to_jsonb(t) ->> 'rowfilter'),
               CASE WHEN to_jsonb(r) ->> 'prattrs' IS NOT NULL THEN 'the columns ' || (to_jsonb(t) ->> 'attnames') END), '')
      FROM pg_publication_tables t
      JOIN pg_publication p USING (pubname)
      JOIN pg_namespace n ON n.nspname = t.schemaname
      JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = t.tablename
      LEFT JOIN pg_publication_rel r ON r.prpubid = p.oid AND r.prrelid = c.oid
      WHERE pubname = $1
      """;

  final String name;
  private final Database database;

  BorrowedPublication(Database database, String name) {
    this.database = database;
    this.name = name;
  }

  Optional<State> state() {
    return database
        .sql()
        .find(
            """
            SELECT concat_ws(', ', CASE WHEN NOT pubinsert THEN 'INSERT' END, CASE WHEN NOT pubupdate THEN 'UPDATE' END,
                             CASE WHEN NOT pubdelete THEN 'DELETE' END, CASE WHEN NOT pubtruncate THEN 'TRUNCATE' END),
                   pubviaroot
            FROM pg_publication WHERE pubname = $1
            """,
            row -> new State(row.getString(0), row.getBoolean(1)),
            name);
  }

  /// Fails unless it is fit to start with.
  void check() {
    State state =
        state()
            .orElseThrow(() ->
                database
                    .errors()
                    .invalid(
                        "the publication " + name + " does not exist",
                        "Correct the source's publication, or have a DBA run the script that tailrace doctor prints."));
    if (!state.omitted().isEmpty()) {
      throw database
          .errors()
          .invalid(
              "the publication %s leaves out %s".formatted(name, state.omitted()),
              "Have its owner run " + alter("SET (" + Publication.EVERY_OPERATION + ")"));
    }
  }

  boolean isWhole() {
    return state().filter(state -> state.omitted().isEmpty()).isPresent();
  }

  Map<Long, Published> tables() {
    return database
        .sql()
        .list(
            TABLES,
            row -> Map.entry(row.getLong(0), new Published(row.getLong(1), row.getString(2))),
            name)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /// Each partitioned table that has no changes under its own name, with the partitions that do.
  Map<Long, List<Long>> splitTables() {
    if (state().map(State::viaRoot).orElse(true)) {
      return Map.of();
    }
    return database
        .sql()
        .list(
            """
            SELECT c.oid::bigint, ARRAY(
              WITH RECURSIVE tree (id) AS (SELECT c.oid UNION SELECT inhrelid FROM pg_inherits JOIN tree ON inhparent = id)
              SELECT id::bigint FROM tree JOIN pg_class leaf ON leaf.oid = id WHERE leaf.relkind = 'r' AND leaf.relpersistence = 'p')
            FROM pg_class c WHERE c.relkind = 'p'
            """,
            row -> Map.entry(row.getLong(0), List.of(row.getArrayOfLongs(1))))
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  String add(TableName table) {
    return alter("ADD TABLE " + table.quoted());
  }

  private String alter(String clause) {
    return "ALTER PUBLICATION " + TableName.quote(name) + " " + clause + ";";
  }
}
