package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// A slot and a publication that a DBA has made, read by a role that can change nothing.
class BorrowedSlotIT extends ServiceScenario {
  private final TestDatabase home = Servers.postgres().newDatabase();

  /// Roles and slots are named across the whole server.
  private final String name = "dbz_" + db.name();

  @Test
  void readsOnFromTheLastReaderAndLeavesTheSourceAsItWas() {
    setUp();
    db.execute("INSERT INTO orders VALUES (1, 'read before')");
    db.execute(
        "SELECT pg_logical_slot_get_binary_changes('%s', NULL, NULL, 'proto_version', '1', 'publication_names', '\"Shop''s\"')"
            .formatted(name));
    db.execute(
        "INSERT INTO orders VALUES (2, 'held')",
        "UPDATE orders SET note = 'new' WHERE id = 2",
        "INSERT INTO items VALUES (7)",
        "DELETE FROM orders WHERE id = 1");
    String catalog = catalog();
    var sink = own(new HttpSink(request -> request.answer(200)));
    String yaml =
        yaml("public.orders")
            + "  second: {source: shop, tables: public.items, destination: '%s'}\n"
                .formatted(sink.url("/"));

    var service = launch(home.url(), yaml).awaitReady();
    assertThat(changes(service, 3))
        .isEqualTo(
            json(
                """
                {"operation": "INSERT", "before": null, "after": {"id": 2, "note": "held"}}
                {"operation": "UPDATE", "before": {"id": 2}, "after": {"id": 2, "note": "new"}, "unavailableBefore": ["note"]}
                {"operation": "DELETE", "before": {"id": 1}, "after": null, "unavailable": ["note"]}
                """));
    service.awaitUntil(
        "the second group's change",
        () -> service.api().group("second").get("events").asInt() == 1);
    awaitConfirmed(service);
    service.stop();

    db.execute("INSERT INTO orders VALUES (3, 'while down')");
    var again = launch(home.url(), yaml).awaitReady();
    assertThat(events(again, 1).getFirst().at("/data/after/id").asInt()).isEqualTo(3);
    again.api().ok("POST groups/orders/snapshots", "{}");
    assertThat(events(again, 3).getLast().get("type").asText()).endsWith(".snapshot");
    again.stop();

    var last = launch(home.url(), source()).awaitReady();
    last.api().ok("DELETE groups/orders");
    last.api().ok("DELETE groups/second");
    last.api().ok("POST sources/shop/disable");
    last.awaitLog("which Tailrace did not make");
    assertThat(slot()).isEqualTo(name);
    assertThat(catalog()).isEqualTo(catalog);
  }

  @Test
  void keepsWhatTheSlotHoldsUntilThereIsAGroupAndStopsIfATableIsTakenOut() {
    setUp();
    db.execute("INSERT INTO orders VALUES (1, 'held')");
    var service = launch(home.url(), source()).awaitReady();
    service.api().ok("POST sources/shop/enable");
    service
        .api()
        .ok(
            "POST groups",
            "{'name': 'orders', 'source': 'shop', 'tables': 'public.orders', 'destination': 'stdout:'}");
    assertThat(events(service, 1).getFirst().at("/data/after/note").asText()).isEqualTo("held");

    db.execute("ALTER PUBLICATION \"Shop's\" DROP TABLE orders");
    service.awaitLog("public.orders was taken out of the publication");
  }

  @Test
  void doctorPrintsAScriptThatSetsEverythingUp(@TempDir Path folder) {
    db.execute(ORDERS, "CREATE SCHEMA sales", "CREATE TABLE sales.log (line text)");
    Path config = Machine.write(folder.resolve("tailrace.yaml"), yaml("public.orders, sales.log"));
    Supplier<String> doctor =
        () ->
            TailraceProcess.run(
                Map.of("TAILRACE_DATABASE", home.url()), "doctor", "--config", config.toString());
    assertThat(doctor.get()).startsWith("1\nFAULT").contains("CREATE ROLE \"" + name + "\" LOGIN;");

    db.execute("CREATE ROLE " + name + " LOGIN PASSWORD 'secret'");
    String report = doctor.get();
    assertThat(report)
        .startsWith("1\nFAULT")
        .contains("has no replication right", "does not exist");
    report
        .lines()
        .dropWhile(line -> !line.contains("with this script"))
        .skip(1)
        .takeWhile(line -> !line.isBlank())
        .forEach(db::execute);

    assertThat(doctor.get()).startsWith("0\n").doesNotContain("with this script");
    assertThat(List.of(identity("orders"), identity("sales.log"))).containsExactly("d", "f");
  }

  @Test
  void refusesWhatWouldTakeDdl() {
    setUp();
    db.execute("CREATE TABLE other (id int PRIMARY KEY)");
    assertRefused(
        launch(home.url(), yaml("public.other")), "is not in the publication", "ADD TABLE");
    assertRefused(
        launch(db.url(), yaml("public.orders")), "is also the home database", "TAILRACE_DATABASE");
  }

  @Test
  void aStreamNeedsWholeRowsAndGoesStaleAtATruncate() {
    setUp();
    db.execute("ALTER TABLE orders REPLICA IDENTITY FULL");
    String catalog = catalog();
    var service = launch(home.url(), source()).awaitReady();
    assertThat(SqlCalls.error(service, "CREATE STREAM keys ON TABLE shop.public.items"))
        .contains("FULL");
    SqlCalls.run(service, "CREATE STREAM whole ON TABLE shop.public.orders");
    db.execute("INSERT INTO orders VALUES (1, 'a')");
    assertThat(SqlCalls.run(service, "SELECT note FROM whole")).containsExactly("a");
    assertThat(catalog()).isEqualTo(catalog);

    db.execute("TRUNCATE orders");
    assertThat(SqlCalls.error(service, "SELECT note FROM whole")).contains("stale");
  }

  private void setUp() {
    db.execute(
        ORDERS,
        "CREATE TABLE items (id int PRIMARY KEY)",
        "CREATE ROLE " + name + " LOGIN REPLICATION PASSWORD 'secret'",
        "GRANT SELECT ON orders, items TO " + name,
        "CREATE PUBLICATION \"Shop's\" FOR TABLE orders, items",
        "SELECT pg_create_logical_replication_slot('" + name + "', 'pgoutput')");
  }

  private String source() {
    return "sources:\n  shop: {url: '%s', slot: %s, publication: Shop's}\n"
        .formatted(db.url(name, "secret"), name);
  }

  private String yaml(String tables) {
    return source() + TailraceProcess.oneGroup(tables, "stdout:", "source: shop");
  }

  /// Any DDL on these would change a row's version.
  private String catalog() {
    return db.text(
        """
        SELECT string_agg(oid || ':' || xmin, ' ' ORDER BY oid) FROM (
          SELECT oid, xmin FROM pg_class UNION ALL SELECT oid, xmin FROM pg_namespace
          UNION ALL SELECT oid, xmin FROM pg_publication UNION ALL SELECT oid, xmin FROM pg_publication_rel) objects
        """);
  }
}
