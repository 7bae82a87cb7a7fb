package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TestDatabase;
import java.sql.SQLException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// Streams on a source apart from the home, whose changes have a small budget.
class StreamSourceIT extends StreamScenario {
  private static final int ROWS_A_COMMIT = 50;

  private final TestDatabase shop = Servers.postgres().newDatabase();

  @Override
  String prepare() {
    return "sources:\n  shop:\n    url: %s\nbacklog:\n  budget: 500KB\n".formatted(shop.url());
  }

  @Test
  void theStreamIsInTheHomeAndItsTableInTheSource() {
    shop.execute(ServiceScenario.ORDERS, "INSERT INTO orders VALUES (1, 'a'), (2, 'a')");
    sql(
        "CREATE TABLE {out} (id int); CREATE STREAM {s} ON TABLE shop.public.orders SHOW_INITIAL_ROWS = TRUE");
    sql(COPY);
    assertThat(ids("{out}")).containsExactly(1, 2);

    shop.execute("UPDATE orders SET note = 'b' WHERE id = 1");
    assertThat(changes("{s}")).containsExactlyInAnyOrder("DELETE|t|1|a", "INSERT|t|1|b");
    discard("{s}");

    shop.execute("TRUNCATE orders");
    assertThat(changes("{s}")).containsExactlyInAnyOrder("DELETE|f|1|b", "DELETE|f|2|a");
    discard("{s}");
  }

  @Test
  void aSpentBudgetHoldsTheLogAndLosesNothing() throws SQLException {
    shop.execute("CREATE TABLE bulky (id serial PRIMARY KEY, note text)");
    sql("CREATE TABLE {out} (id int); CREATE STREAM {s} ON TABLE shop.public.bulky");
    String insert =
        "INSERT INTO bulky (note) SELECT repeat(md5(i::text), 12) FROM generate_series(1, "
            + ROWS_A_COMMIT
            + ") i";
    service.awaitUntil(
        "the budget to be spent",
        () -> {
          shop.execute(insert);
          return service.api().ok("GET errors").findValuesAsText("error_type").contains("BUDGET");
        });
    shop.execute(insert);
    int rows = (int) shop.number("SELECT count(*) FROM bulky");

    // What was not stored can now come only from the log.
    killAndRestart();
    assertThat(Integer.parseInt(text("SELECT count(*) FROM {s}"))).isLessThan(rows);
    try (var client = client()) {
      service.awaitUntil(
          "every row",
          () -> {
            client.consume("{s}");
            client.run(COPY);
            client.commit();
            return Integer.parseInt(text("SELECT count(*) FROM {out}")) >= rows;
          });
    }
    assertThat(ids("{out}")).isEqualTo(IntStream.rangeClosed(1, rows).boxed().toList());
    assertThat(ids("{s}")).isEmpty();
  }
}
