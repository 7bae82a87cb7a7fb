package dev.tailrace.bench;

import dev.tailrace.testing.AnyDatabase;
import dev.tailrace.testing.TestDatabase;
import java.util.stream.Stream;

/// A table, and the changes that are written to it: inserts, then half as many updates, then a
/// sixth as many deletes, 100 rows a transaction.
///
/// @param values the inserted row, in terms of its number `i`
/// @param update empty if there are only inserts, which are then read by a snapshot
record Workload(String table, int inserts, String columns, String values, String update) {

  static final Workload ORDERS =
      new Workload(
          "orders",
          1_200_000,
          """
          id bigint PRIMARY KEY, customer_id int, placed_at timestamptz, total numeric(10,2),
          status text, note text, paid boolean, reference uuid
          """,
          """
          i, (random() * 1e6)::int, clock_timestamp(), random() * 1000, 'pending',
          'Leave at the door ' || md5(i::text), i % 2 = 0, gen_random_uuid()
          """,
          "status = 'shipped', total = total + 1");

  static final Workload NARROW =
      new Workload(
          "narrow",
          1_200_000,
          "id bigint PRIMARY KEY, quantity int",
          "i, (random() * 1e6)::int",
          "quantity = quantity + 1");

  static final Workload WIDE =
      new Workload(
          "wide",
          1_200_000,
          """
          id bigint PRIMARY KEY, account uuid, name text, street text, city text, remark text,
          visits int, points bigint, rank smallint, score float8, balance numeric(14,4),
          credit numeric(10,2), active boolean, verified boolean, born date, created_at timestamptz,
          seen_at timestamptz, renews_at timestamptz, tags text[], ratings int[], profile jsonb,
          settings json, email varchar(80), phone text
          """,
          """
          i, gen_random_uuid(), 'Zoë Ångström-' || i, i % 977 || ' Große Mühlenstraße',
          (ARRAY['東京', 'Москва', 'São Paulo', 'القاهرة'])[1 + i % 4],
          '"Prompt" delivery 🚚 配送は迅速でした ' || md5(i::text), (random() * 500)::int,
          (random() * 1e12)::bigint, i % 100, 0.001 + random() * 0.99, random() * 1e6, random() * 1e4,
          i % 3 = 0, i % 5 = 0, date '1950-01-01' + i % 20000, clock_timestamp(),
          now() - random() * interval '90 days', now() + random() * interval '1 year',
          ARRAY['tier-' || i % 7, 'région sud', 'größe ' || i % 50], ARRAY[i % 5, i % 7, i % 11, i % 13],
          jsonb_build_object('locale', 'fr-CH', 'devices', jsonb_build_array('phone', 'tablette'),
                             'last', jsonb_build_object('page', '/panier/' || i, 'seconds', i % 600)),
          json_build_object('theme', 'dark', 'digest', i % 2 = 0), 'user' || i || '@example.com',
          CASE WHEN i % 4 > 0 THEN '+41 ' || (random() * 1e9)::bigint END
          """,
          "visits = visits + 1, seen_at = clock_timestamp(), tags = tags || 'fidèle'::text");

  static Workload named(String table) {
    return Stream.of(ORDERS, NARROW, WIDE)
        .filter(each -> each.table.equals(table))
        .findFirst()
        .orElseThrow(() -> new IllegalArgumentException("Unknown part " + table));
  }

  Workload scaled(double factor) {
    return new Workload(
        table, Math.max(1, (int) (inserts * factor / 600)) * 600, columns, values, update);
  }

  Workload snapshotOf(int rows) {
    return new Workload(table, rows / 100 * 100, columns, values, "");
  }

  boolean isSnapshot() {
    return update.isEmpty();
  }

  int updates() {
    return isSnapshot() ? 0 : inserts / 2;
  }

  int deletes() {
    return isSnapshot() ? 0 : inserts / 6;
  }

  long events() {
    return (long) inserts + updates() + deletes();
  }

  void create(TestDatabase database) {
    database.execute(
        "CREATE TABLE %s (%s) WITH (autovacuum_enabled = false)".formatted(table, columns),
        "ALTER TABLE %s REPLICA IDENTITY FULL".formatted(table));
  }

  /// Inserts the rows numbered `first` to `last`.
  String insert(String first, String last) {
    return "INSERT INTO %s SELECT %s FROM generate_series(%s, %s) i"
        .formatted(table, values, first, last);
  }

  void write(AnyDatabase database) {
    if (isSnapshot()) {
      database.execute(insert("1", "" + inserts), "VACUUM ANALYZE " + table, "CHECKPOINT");
      return;
    }
    String hundred = " WHERE id BETWEEN n AND n + 99";
    database.execute(
        "SET synchronous_commit = off",
        inHundreds(1, inserts, insert("n", "n + 99")),
        inHundreds(1, updates(), "UPDATE " + table + " SET " + update + hundred),
        inHundreds(inserts - deletes() + 1, inserts, "DELETE FROM " + table + hundred),
        "CHECKPOINT");
  }

  private static String inHundreds(int first, int last, String statement) {
    return "DO $$ BEGIN FOR n IN %d..%d BY 100 LOOP %s; COMMIT; END LOOP; END $$"
        .formatted(first, last, statement);
  }
}
