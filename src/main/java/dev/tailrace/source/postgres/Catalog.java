package dev.tailrace.source.postgres;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import dev.tailrace.source.SourceLog;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What the system catalogs say about the tables to capture. No query here locks a user's table.
final class Catalog {

  /// Anything with a name that a pattern may match.
  ///
  /// @param obstacle what it is, if that keeps it from being captured, such as "a view"
  record Entry(long id, TableName name, @Nullable String obstacle) {}

  /// @param file its number, which a rewrite and a TRUNCATE change
  /// @param columns changes whenever a column's definition is written
  /// @param lastFilled the number of the last column that was added with a default, or 0
  /// @param attached whether it was a table of its own before it became a partition
  /// @param keyMaker the transaction that made its primary key, or 0
  /// @param seenAt the log's position when this was read
  record Storage(
      long file,
      long columns,
      int width,
      int lastFilled,
      boolean attached,
      long keyMaker,
      long seenAt) {}

  /// A captured table, or one of its partitions.
  ///
  /// @param grant the statement that would let Tailrace act as its owner, or null if it may
  /// @param identity `default`, `nothing`, `full` or `index:` and the index's name
  /// @param identityKey the columns that identify an old row; empty if there are none, or if all do
  /// @param unlogged its children whose rows queries show, but whose changes its log does not hold
  /// @param clash why `REPLICA IDENTITY FULL` would make the application's updates fail
  record Member(
      long id,
      TableName name,
      boolean partitioned,
      @Nullable String grant,
      String identity,
      List<String> primaryKey,
      List<String> identityKey,
      @Nullable String clash,
      @Nullable String unlogged,
      Storage storage) {

    boolean owned() {
      return grant == null;
    }

    boolean isFull() {
      return identity.equals(ReplicaIdentity.FULL);
    }
  }

  /// The columns of the index `i` that are its key, and not merely included.
  static final String INDEX_COLUMNS =
      """
      ARRAY(SELECT a.attname::text FROM unnest(i.indkey) WITH ORDINALITY k (attnum, n)
            JOIN pg_attribute a ON a.attrelid = i.indrelid AND a.attnum = k.attnum
            WHERE k.n <= i.indnkeyatts ORDER BY k.n)
      """;

  /// A deferrable key allows two rows with one value for a while, so it identifies no row.
  static final String PRIMARY_KEY =
      "(SELECT %s FROM pg_index i WHERE i.indrelid = c.oid AND i.indisprimary AND i.indimmediate)"
          .formatted(INDEX_COLUMNS);

  static final String KEY_MAKER =
      "coalesce((SELECT xmin::text::bigint FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p'), 0)";

  private static final String COLUMN_LIST_CLASH =
      """
      (SELECT 'the publication ' || pubname || ' has a column list on it'
       FROM column_lists WHERE prrelid = ANY (t.path) LIMIT 1)
      """;

  private static final String GENERATED_COLUMN_CLASH =
      """
      (SELECT CASE WHEN a.attgenerated = 'v' THEN 'its column ' || a.attname || ' is virtual'
                   ELSE 'the publication ' || p.pubname || ' omits its generated column ' || a.attname END
       FROM pg_attribute a
       LEFT JOIN pg_publication p
         ON p.pubgencols <> 's' AND (p.pubupdate OR p.pubdelete) AND (p.puballtables
            OR p.oid IN (SELECT prpubid FROM pg_publication_rel WHERE prrelid = ANY (t.path))
            OR p.oid IN (SELECT pnpubid FROM pg_publication_namespace
                         JOIN pg_class ON relnamespace = pnnspid WHERE pg_class.oid = ANY (t.path)))
       WHERE a.attrelid = c.oid AND NOT a.attisdropped
         AND (a.attgenerated = 'v' OR a.attgenerated = 's' AND p.oid IS NOT NULL)
       LIMIT 1)
      """;

  @SuppressWarnings("InlineFormatString")
  private static final String MEMBERS =
      """
      WITH RECURSIVE tree (root, id, path) AS (
        SELECT id::oid, id::oid, ARRAY[id::oid] FROM unnest($1::bigint[]) id
        UNION ALL
        SELECT t.root, c.oid, t.path || c.oid FROM tree t
        JOIN pg_inherits i ON i.inhparent = t.id
        JOIN pg_class c ON c.oid = i.inhrelid AND c.relispartition AND c.relkind IN ('r', 'p')),
      -- Read once: with stale statistics, each table would scan every publication's tables.
      column_lists AS MATERIALIZED (
        SELECT r.prrelid, p.pubname FROM pg_publication_rel r JOIN pg_publication p ON p.oid = r.prpubid
        WHERE to_jsonb(r) ->> 'prattrs' IS NOT NULL AND (p.pubupdate OR p.pubdelete))
      SELECT t.root::bigint, c.oid::bigint, n.nspname::text, c.relname::text, c.relkind = 'p',
             CASE WHEN NOT pg_has_role(c.relowner, 'USAGE')
             THEN format('ALTER TABLE %%s OWNER TO %%I; or GRANT %%3$s TO %%2$I;', c.oid::regclass, current_user, c.relowner::regrole) END,
             CASE c.relreplident WHEN 'f' THEN 'full' WHEN 'd' THEN 'default'
                  ELSE coalesce('index:' || x.relname, 'nothing') END,
             coalesce(%s, '{}'), CASE WHEN x.oid IS NULL THEN '{}' ELSE %s END, %s,
             (SELECT string_agg(k.oid::regclass::text, ', ' ORDER BY k.oid)
              FROM pg_inherits h JOIN pg_class k ON k.oid = h.inhrelid WHERE h.inhparent = c.oid
                AND (NOT k.relispartition OR k.relkind = 'f' OR k.relpersistence = 'u')),
        c.relfilenode::bigint, s.*, c.relnatts::int,
        c.relispartition AND (SELECT xmin FROM pg_inherits WHERE inhrelid = c.oid) <> (SELECT xmin FROM pg_type WHERE oid = c.reltype),
        %s, (pg_current_wal_lsn() - '0/0')::bigint
      FROM tree t
      JOIN pg_class c ON c.oid = t.id
      JOIN pg_namespace n ON n.oid = c.relnamespace
      LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisreplident
      LEFT JOIN pg_class x ON x.oid = i.indexrelid, LATERAL (
        SELECT coalesce(sum(xmin::text::bigint), 0)::bigint, coalesce(max(attnum) FILTER (WHERE atthasmissing), 0)::int
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0) s
      ORDER BY cardinality(t.path)
      """;

  private final Database database;
  private final String publication;

  Catalog(Database database, String publication) {
    this.database = database;
    this.publication = publication;
  }

  static int version(Database database) {
    return database
        .sql()
        .row("SELECT current_setting('server_version_num')::int / 10000")
        .getInteger(0);
  }

  List<Entry> entries() {
    return database
        .sql()
        .list(
            """
            SELECT c.oid::bigint, n.nspname::text, c.relname::text,
                   CASE WHEN c.relkind IN ('v', 'm') THEN 'a view'
                        WHEN c.relkind = 'f' THEN 'a foreign table'
                        WHEN c.relpersistence = 'u' THEN 'unlogged'
                        WHEN c.relispartition
                        THEN 'a partition of ' || pg_partition_root(c.oid)::text END
            FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND c.relpersistence <> 't'
              AND n.nspname NOT IN ('pg_catalog', 'information_schema')
            """,
            row ->
                new Entry(
                    row.getLong(0),
                    new TableName(row.getString(1), row.getString(2)),
                    row.getString(3)));
  }

  /// Each of these tables that still exists, followed by its partitions.
  Map<Long, List<Member>> members(Collection<Long> tables) {
    int version = version(database);
    String clash =
        "coalesce(%s, %s)::text"
            .formatted(COLUMN_LIST_CLASH, version >= 18 ? GENERATED_COLUMN_CLASH : "NULL");
    var members = new LinkedHashMap<Long, List<Member>>();
    Object ids = tables.toArray(Long[]::new);
    for (var row :
        database
            .sql()
            .list(
                MEMBERS.formatted(PRIMARY_KEY, INDEX_COLUMNS, clash, KEY_MAKER), row -> row, ids)) {
      String identity = row.getString(6);
      List<String> primaryKey = List.of(row.getArrayOfStrings(7));
      members
          .computeIfAbsent(row.getLong(0), _ -> new ArrayList<>())
          .add(
              new Member(
                  row.getLong(1),
                  new TableName(row.getString(2), row.getString(3)),
                  row.getBoolean(4),
                  row.getString(5),
                  identity,
                  primaryKey,
                  identity.equals(ReplicaIdentity.DEFAULT)
                      ? primaryKey
                      : List.of(row.getArrayOfStrings(8)),
                  row.getString(9),
                  row.getString(10),
                  new Storage(
                      row.getLong(11),
                      row.getLong(12),
                      row.getInteger(14),
                      row.getInteger(13),
                      row.getBoolean(15),
                      row.getLong(16),
                      row.getLong(17))));
    }
    return members;
  }

  Map<Long, String> obstaclesToStreams(Set<Long> tables) {
    Object ids = tables.toArray(Long[]::new);
    return database
        .sql()
        .list(
            """
            SELECT id, why FROM unnest($1::bigint[]) id LEFT JOIN pg_class c ON c.oid = id::oid, LATERAL (
              SELECT CASE WHEN c.oid IS NULL THEN 'its table has been dropped'
                          WHEN c.relrowsecurity THEN $3::text
                          WHEN c.relreplident <> 'f' THEN 'the replica identity of its table is not FULL, so the log lacks old rows'
                  WHEN EXISTS (SELECT FROM pg_partition_tree(c.oid) JOIN pg_trigger ON tgrelid = relid WHERE level > 0 AND tgname = $2 AND tgenabled = 'D')
                    THEN 'the TRUNCATE trigger of a partition is disabled' END) o (why)
            WHERE why IS NOT NULL
            """,
            row -> Map.entry(row.getLong(0), row.getString(1)),
            ids,
            publication,
            SourceLog.ROW_SECURITY)
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /// The tables that some other publication has, and whose identity it may rely on.
  Set<TableName> publishedByOthers() {
    return Set.copyOf(
        database
            .sql()
            .list(
                "SELECT schemaname::text, tablename::text FROM pg_publication_tables WHERE pubname <> $1",
                row -> new TableName(row.getString(0), row.getString(1)),
                publication));
  }

  /// The open transactions that may have written to each table, prepared ones too.
  Map<Long, Set<String>> writers() {
    return database
        .sql()
        .list(
            """
            SELECT relation::bigint, virtualtransaction FROM pg_locks
            WHERE locktype = 'relation' AND granted
              AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
              AND mode NOT IN ('AccessShareLock', 'RowShareLock', 'ShareUpdateExclusiveLock')
            """,
            row -> Map.entry(row.getLong(0), row.getString(1)))
        .stream()
        .collect(
            Collectors.groupingBy(
                Map.Entry::getKey, Collectors.mapping(Map.Entry::getValue, Collectors.toSet())));
  }
}
