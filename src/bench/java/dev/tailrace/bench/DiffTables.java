package dev.tailrace.bench;

import dev.tailrace.testing.Machine;
import dev.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.postgresql.PGConnection;
import org.postgresql.copy.PGCopyOutputStream;

/// Two versions of the table `orders`, and the usual ways to compare them. Each way returns how
/// many differences it has read.
///
/// @param here has `earlier` and `later`
/// @param there has `later`, on another server
record DiffTables(TestDatabase here, TestDatabase there, int rows) {
  private static final List<String> VALUES =
      List.of("customer_id", "placed_at", "total", "status", "note", "paid", "reference");

  /// Each row has a lot from 0 to 999, which decides its fate.
  private static final String ROWS =
      """
      SELECT id::bigint, (id * 7919::bigint % 1000000)::int AS customer_id,
             timestamptz '2027-01-01 00:00Z' + id * interval '1.000123 s' AS placed_at,
             (id % 99991 / 100.0 + (lot < {updated})::int)::numeric(10,2) AS total, 'pending'::text AS status,
             'Leave at the door ' || digest AS note, id % 2 = 0 AS paid, digest::uuid AS reference
      FROM (SELECT id, md5(id::text) AS digest, hashint4(id) & 2147483647 AS number
            FROM (SELECT generate_series(1, {rows}) AS id) ids OFFSET 0) hashed, LATERAL (SELECT number % 1000 AS lot) drawn
      WHERE lot < 1000 - {deleted}
      """;

  void createEarlier() {
    create(here, "earlier", 0);
  }

  /// Of the changes, four fifths are updates, and a tenth each inserts and deletes.
  void createLater(int percent) {
    Stream.of(here, there).parallel().forEach(database -> create(database, "later", percent));
  }

  long threeJoins() {
    return count(
        here,
        """
        SELECT 'INSERT', n.* FROM later n LEFT JOIN earlier o ON n.id = o.id WHERE o.id IS NULL
        UNION ALL SELECT 'UPDATE', n.* FROM earlier o JOIN later n ON o.id = n.id WHERE %s
        UNION ALL SELECT 'DELETE', o.* FROM earlier o LEFT JOIN later n ON o.id = n.id WHERE n.id IS NULL
        """
            .formatted(anyValue("o.%s <> n.%1$s")));
  }

  /// Streams `later` into a temporary table beside `earlier`, and joins the two once.
  long copyAndJoin(TestDatabase source) {
    return Machine.unchecked(() -> {
      try (Connection from = source.connect();
          Connection to = here.connect()) {
        TestDatabase.execute(to, "CREATE TEMPORARY TABLE copied (LIKE earlier)");
        var out =
            from.unwrap(PGConnection.class)
                .getCopyAPI()
                .copyOut("COPY later TO STDOUT (FORMAT binary)");
        try (var in =
            new PGCopyOutputStream(
                to.unwrap(PGConnection.class), "COPY copied FROM STDIN (FORMAT binary)")) {
          for (byte[] row = out.readFromCopy(); row != null; row = out.readFromCopy()) {
            in.write(row);
          }
        }
        return count(
            to,
            "SELECT o.*, n.* FROM earlier o FULL JOIN copied n ON o.id = n.id WHERE o.id IS NULL OR n.id IS NULL OR "
                + anyValue("o.%s IS DISTINCT FROM n.%1$s"));
      }
    });
  }

  /// Unlike a cursor, COPY lets the server work in parallel.
  static long count(TestDatabase database, String query) {
    return Machine.unchecked(() -> {
      try (Connection connection = database.connect()) {
        return count(connection, query);
      }
    });
  }

  private static long count(Connection connection, String query) throws SQLException, IOException {
    return connection
        .unwrap(PGConnection.class)
        .getCopyAPI()
        .copyOut("COPY (" + query + ") TO STDOUT", OutputStream.nullOutputStream());
  }

  private static String anyValue(String differs) {
    return VALUES.stream().map(differs::formatted).collect(Collectors.joining(" OR "));
  }

  private void create(TestDatabase database, String table, int percent) {
    String query =
        ROWS.replace("{updated}", "" + 8 * percent)
            .replace("{deleted}", "" + percent)
            .replace("{rows}", "" + (rows + rows / 1000 * percent));
    database.execute(
        "DROP TABLE IF EXISTS %s; CREATE UNLOGGED TABLE %1$s AS %s; ALTER TABLE %1$s ADD PRIMARY KEY (id)"
            .formatted(table, query),
        "VACUUM ANALYZE " + table);
  }
}
