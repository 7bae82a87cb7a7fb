package dev.tailrace.diff;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.DatabaseUrls;
import dev.tailrace.source.Tables;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class TablesIT extends DiffScenario {
  @Test
  void readsEveryTableInOneSnapshot() {
    create(Route.ONE_DATABASE, "a int, b int, PRIMARY KEY (b, a)", "(1, 1)", "(1, 1)");
    HERE.execute("CREATE MATERIALIZED VIEW %s_view AS TABLE %1$s".formatted(old));
    try (Tables tables = DatabaseUrls.parse(HERE.url()).tables(VERTX)) {
      assertThat(tables.list())
          .extracting(entry -> entry.name().table())
          .contains(old, old + "_view");
      assertThat(tables.describe(old).key()).containsExactly(1, 0);
      assertThat(count(tables, old)).isEqualTo(1);
      HERE.execute("INSERT INTO " + now + " VALUES (2, 2)");
      assertThat(count(tables, now)).isEqualTo(1);
      assertThat(count(tables, old + "_view")).isEqualTo(1);
    }
  }

  @Test
  void failsOnATableThatWasRewrittenSinceTheSnapshot() {
    create(Route.ONE_DATABASE, "a int", "(1)", "(1)");
    try (Tables tables = DatabaseUrls.parse(HERE.url()).tables(VERTX)) {
      count(tables, old);
      HERE.execute("ALTER TABLE " + now + " ALTER a TYPE bigint");
      assertThatThrownBy(() -> count(tables, now)).hasMessageContaining("rewritten");
    }
  }

  @Test
  void needsOnlySelectButEveryRow() {
    create(Route.ONE_DATABASE, "a int PRIMARY KEY", "(1)", "(2)");
    HERE.execute(
        "CREATE ROLE comparer LOGIN PASSWORD 'hush-hush'; GRANT SELECT ON %s, %s TO comparer"
            .formatted(old, now));
    DatabaseUrl url = DatabaseUrls.parse(HERE.url("comparer", "hush-hush"));
    Supplier<List<String>> compare =
        () -> diff(new Side.Table(url, old), new Side.Table(url, now), PLAIN);
    assertThat(url.toString()).doesNotContain("hush");
    assertThat(compare.get()).containsExactlyInAnyOrder("1 >", "> 2");
    HERE.execute("ALTER TABLE " + now + " ENABLE ROW LEVEL SECURITY");
    assertRefused(compare::get, "row-level security", "BYPASSRLS");
  }

  @Test
  void namesEachMistakeInARequest() {
    Route route = Route.ONE_DATABASE;
    create(
        route, "a int, b json", "(1, (repeat('[', 600) || repeat(']', 600))::json)", "(1, '[]')");
    assertRefused(
        () -> diff(table(HERE, "nowhere"), table(HERE, now), PLAIN), "no table or view nowhere");
    assertRefused(() -> diff(table(HERE, "a.b.c.d; x"), table(HERE, now), PLAIN), "a.b.c.d; x");
    assertRefused(() -> diff(route, options("'key': 'c'")), "column c", "a, b");
    assertRefused(() -> diff(route, options("'ignore': 'c'")), "Cannot ignore c");
    assertRefused(() -> diff(route, options("'tolerance': 1")), "needs a key");
    assertRefused(() -> diff(route, options("'key': 'a'")), "nests deeper than 500");
    assertRefused(() -> diff(route, options("'where': 'a / 0 = 1'")), "division by zero");
    assertRefused(
        () ->
            diff(
                route,
                options("'where': 'true)) x; COMMIT; DROP TABLE %s; SELECT ((1'".formatted(now))),
        "not a condition");
    assertRefused(
        () -> diff(file("a,b"), table(HERE, now), options("'where': 'true'")),
        "cannot filter a file");
    assertThatThrownBy(() -> options("'tolerance': -1")).hasMessageContaining("not negative");
    assertThat(rowsOf(HERE, now)).hasSize(1);
  }

  @Test
  void doesNotTrustTheKeyOfATableWithChildren() {
    create(Route.ONE_DATABASE, "a int PRIMARY KEY", "(1)", "(1)");
    HERE.execute(
        "CREATE TABLE %s_child () INHERITS (%1$s); INSERT INTO %1$s_child VALUES (1)"
            .formatted(old));
    assertRefused(() -> diff(Route.ONE_DATABASE, PLAIN), "duplicate key");
  }

  @Test
  void endsItsQueriesWhenClosed() {
    create(Route.TWO_DATABASES, "a int PRIMARY KEY", "(1)", "(1)");
    Callable<Long> sleeping =
        () ->
            HERE.number(
                "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND query LIKE '%"
                    + old
                    + "%'");
    Diff diff = open(Route.TWO_DATABASES, options("'where': 'pg_sleep(600) IS NOT NULL'"));
    var running =
        CompletableFuture.supplyAsync(() -> diff.run(_ -> {}, _ -> {}), Thread::startVirtualThread);
    Awaitility.await().until(sleeping, count -> count == 1);
    diff.close();
    assertThatThrownBy(running::join).hasMessageContaining("cancelled");
    Awaitility.await().until(sleeping, count -> count == 0);
  }

  private static int count(Tables tables, String name) {
    var rows = new AtomicInteger();
    tables.read(tables.describe(name), null, read -> rows.addAndGet(read.rows().size()));
    return rows.get();
  }
}
