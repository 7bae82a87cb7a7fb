package dev.tailrace.demo;

import java.util.List;

/// What the demo's database holds, and what happens in it.
final class Shop {
  static final String TABLES =
      """
      CREATE TABLE orders (
        id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
        customer text NOT NULL,
        items text[] NOT NULL,
        total numeric(10, 2) NOT NULL,
        status text NOT NULL DEFAULT 'new',
        placed_at timestamptz NOT NULL DEFAULT now());
      CREATE TABLE stock AS SELECT i AS item, 'Sack ' || i AS name, 100 AS on_hand FROM generate_series(1, 2000) i;
      ALTER TABLE stock ADD PRIMARY KEY (item);
      CREATE TABLE takings (at timestamptz DEFAULT now(), total numeric);
      CREATE TABLE figures (name text PRIMARY KEY, value numeric)
      """;

  /// The groups beside `orders`. They take the URLs of two web hooks.
  static final String GROUPS =
      """
        warehouse:
          tables: [public.stock]
          destination: %s
          snapshot: true
        invoices:
          tables: [public.orders]
          destination: %s
          operations: [insert]
          on-refusal: dead-letter
      """;

  static final String TASKS =
      """
      CREATE STREAM new_orders ON TABLE orders APPEND_ONLY = TRUE;
      CREATE STREAM stock_moves ON TABLE stock;
      CREATE TASK book_takings SCHEDULE = '5 SECONDS' AS
        INSERT INTO takings (total) SELECT coalesce(sum(total), 0) FROM new_orders;
      CREATE TASK sum_takings AFTER book_takings AS
        INSERT INTO figures SELECT 'takings', sum(total) FROM takings ON CONFLICT (name) DO UPDATE SET value = excluded.value;
      CREATE TASK count_open_orders AFTER book_takings AS
        INSERT INTO figures SELECT 'open', count(*) FROM orders WHERE status = 'new' ON CONFLICT (name) DO UPDATE SET value = excluded.value;
      CREATE TASK tidy_takings FINALIZE = book_takings AS DELETE FROM takings WHERE total = 0;
      ALTER TASK sum_takings RESUME;
      ALTER TASK count_open_orders RESUME;
      ALTER TASK tidy_takings RESUME;
      ALTER TASK book_takings RESUME;
      EXECUTE TASK book_takings;
      """;

  /// The invoices' web hook refuses this customer's orders.
  static final String NO_ADDRESS = "Walk-in";

  /// Each of these is one change to `orders`.
  static final List<String> DAY =
      List.of(
          """
          INSERT INTO orders (customer, items, total)
          VALUES ((ARRAY['Mill & Weir', 'Café Écluse', '水車屋'])[1 + floor(random() * 3)], '{flour,oats}', 5 + random() * 300)
          """,
          "INSERT INTO orders (customer, items, total) VALUES ('"
              + NO_ADDRESS
              + "', '{bran}', 3.50)",
          "UPDATE orders SET status = 'shipped' WHERE id = (SELECT min(id) FROM orders WHERE status = 'new')",
          "DELETE FROM orders WHERE id = (SELECT max(id) FROM orders)");

  static final String PICKING =
      "UPDATE stock SET on_hand = (on_hand + 99) % 101 WHERE random() < 0.06 + 0.04 * sin(extract(epoch FROM now()) / 6)";

  private Shop() {}
}
