package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.testing.ApiCalls;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class ApiIT extends ServiceScenario {
  private static final String LINES = "CREATE TABLE lines (id int PRIMARY KEY, note text)";
  private static final String GROUP =
      "{'name': 'orders', 'tables': ['public.orders'], 'destination': 'stdout:'}";

  @Test
  void groupsAndTablesComeAndGoWithoutARestart() {
    db.execute(ORDERS, LINES);
    var service = serve("");
    ApiCalls api = service.api();
    api.refuses("POST groups", GROUP, 409, "source");
    api.ok("POST sources/main/enable");
    api.ok("POST groups", GROUP);
    db.execute("INSERT INTO orders VALUES (1, 'a')", "INSERT INTO lines VALUES (1, 'unseen')");
    api.ok(
        "POST groups/orders/tables",
        "{'tables': ['public.li*'], 'table-options': {'public.lines': {'mask': {'note': 'redact'}}}}");
    db.execute("INSERT INTO lines VALUES (2, 'b')");
    api.ok("DELETE groups/orders/tables/PUBLIC.li*");
    db.execute("INSERT INTO lines VALUES (3, 'unseen')", "INSERT INTO orders VALUES (2, 'c')");

    assertThat(changes(service, 3))
        .extracting(change -> change.at("/after/note").asText())
        .containsExactly("a", "REDACTED", "c");
    assertThat(identity("lines")).isEqualTo("d");

    api.ok("POST groups/orders/pause");
    db.execute("INSERT INTO orders VALUES (3, 'while paused')");
    api.refuses("DELETE groups/orders", "", 409, "force");
    api.refuses("DELETE groups/orders/tables/public.orders", "", 409, "force");
    api.refuses("POST sources/main/disable", "", 409, "force");
    service.stop();
    assertThat(service.log()).doesNotContain("ERROR");

    var restarted = serve("");
    api = restarted.api();
    assertThat(api.group("orders").get("state").asText()).isEqualTo("paused");
    api.ok("POST groups/orders/resume");
    assertThat(changes(restarted, 1).getFirst().at("/after/note").asText())
        .isEqualTo("while paused");

    api.ok("POST groups/orders/pause");
    db.execute("INSERT INTO orders VALUES (4, 'given up')");
    api.ok("POST sources/main/disable?force=true");
    assertThat(api.ok("GET groups")).isEmpty();
    assertThat(api.ok("GET sources/main").get("state").asText()).isEqualTo("disabled");
    assertThat(identity("orders")).isEqualTo("d");
    assertThat(
            db.texts(
"""
SELECT slot_name FROM pg_replication_slots WHERE database = current_database()
UNION ALL SELECT pubname FROM pg_publication UNION ALL SELECT group_name FROM tailrace.backlog
"""))
        .isEmpty();
  }

  @Test
  void addingATableWaitsForItsOpenTransactionsAndDelaysNoOtherGroup() throws SQLException {
    db.execute(ORDERS, LINES, "ALTER TABLE lines REPLICA IDENTITY FULL");
    var service = serve(toStdout("public.orders"));
    CompletableFuture<JsonNode> created;
    try (Connection open = db.connect()) {
      open.setAutoCommit(false);
      TestDatabase.execute(open, "INSERT INTO lines VALUES (1, 'before')");
      created =
          CompletableFuture.supplyAsync(
              () -> service.api().ok("POST groups", GROUP.replace("orders", "lines")));
      service.awaitLog("Waiting for the open transactions on public.lines");
      db.execute("INSERT INTO orders VALUES (1, 'meanwhile')");
      events(service, 1);
      assertThat(created).isNotDone();
      open.commit();
    }
    created.join();
    db.execute("INSERT INTO lines VALUES (2, 'after')");
    service.awaitUntil("the new group", () -> service.output().contains("\"note\":\"after\""));
  }

  @Test
  void aGroupOfTheFileIsOnlyPausedByTheApiAndByItsAbsence() {
    db.execute(ORDERS, LINES);
    var service = serve(toStdout("public.orders"));
    service.api().refuses("DELETE groups/orders?force=true", "", 409, "name");
    service.api().refuses("POST groups/orders/tables", "{'tables': 'public.lines'}", 409, "name");
    service.api().refuses("POST sources/main/disable?force=true", "", 409, "name");
    assertThat(service.api().ok("POST groups/orders/pause").get("state").asText())
        .isEqualTo("paused");
    service.api().ok("POST groups/orders/resume");
    service.stop();

    var without = serve("");
    db.execute("INSERT INTO orders VALUES (1, 'kept')");
    without.awaitUntil(
        "the backlog", () -> without.api().group("orders").get("backlogEvents").asInt() == 1);
    without.api().refuses("POST groups/orders/resume", "", 409, "name");
    without.stop();
    assertThat(without.output()).isEmpty();

    assertThat(changes(serve(toStdout("public.orders")), 1).getFirst().at("/after/note").asText())
        .isEqualTo("kept");
  }

  @Test
  void aBadRequestNamesItsFieldAndChangesNothing() {
    db.execute(ORDERS, LINES, "CREATE VIEW recent AS TABLE orders");
    var service = serve("credentials:\n  file: {secret: x}\n");
    ApiCalls api = service.api();
    api.ok("POST sources/main/enable");
    api.ok("PUT credentials/used", "{'identity': 'someone'}");
    api.ok("POST groups", GROUP.replace("}", ", 'credential': 'used'}"));
    Supplier<List<Object>> state =
        () ->
            List.of(
                api.ok("GET groups"),
                api.ok("GET credentials"),
                db.texts("SELECT tablename FROM pg_publication_tables"),
                identity("lines"));
    List<Object> before = state.get();

"""
name: null | 400 | name
name: '' | 400 | name
name: 'a b' | 400 | name
name: 'orders' | 409 | name
colour: 'red' | 400 | colour
source: 'nowhere' | 400 | source
destination: null | 400 | destination
destination: 'ftp://host' | 400 | destination
destination: 'eventhubs://host' | 400 | destination
destination: 'kafka://127.0.0.1:65536/t' | 400 | destination
format: 'xml' | 400 | format
partition-by: 'moon' | 400 | partition-by
partition-by: 'column' | 400 | partition-column
partition-column: 'id' | 400 | partition-column
max-message-kb: 127 | 400 | max-message-kb
max-message-kb: 1025 | 400 | max-message-kb
old-values: false, 'old-large-values': true | 400 | old-large-values
credential: 'missing' | 400 | credential
tables: ['lines'] | 400 | tables.0
tables: ['public.missing'] | 400 | tables
tables: ['public.recent'] | 400 | tables
tables: ['tailrace.groups'] | 400 | tables.0
table-options: {'public.lines': {'filter': 'row.id >'}} | 400 | table-options.public.lines.filter
"""
        .lines()
        .map(line -> line.split(" \\| ", -1))
        .forEach(rule -> {
          var group = (ObjectNode) Json.parse(GROUP.replace("orders", "lines").replace('\'', '"'));
          group.setAll(
              (ObjectNode)
                  Json.parse(("{'" + rule[0].replaceFirst(":", "':") + "}").replace('\'', '"')));
          api.refuses("POST groups", group.toString(), Integer.parseInt(rule[1]), rule[2]);
        });
    for (String body : List.of("{", "[]", "{'name': 'a', 'name': 'b'}", "[".repeat(100_000))) {
      api.refuses("POST groups", body, 400, "body");
    }
    api.refuses("POST sources/main/enable", "", 409, "name");
    api.refuses("POST sources/other/enable", "{'url': 'nonsense'}", 400, "url");
    api.refuses("POST sources/other/disable", "", 404, "name");
    api.refuses("GET groups/missing", "", 404, "name");
    api.refuses("POST groups/orders/tables", "{'tables': ['Public.Orders']}", 409, "tables");
    api.refuses(
        "POST groups/orders/tables",
        "{'tables': [" + "'a.*',".repeat(40_000) + "'b.*']}",
        400,
        "tables");
    api.refuses("DELETE groups/orders/tables/public.lines", "", 404, "table");
    api.refuses("DELETE groups/orders?force=maybe", "", 400, "force");
    api.refuses("DELETE credentials/used", "", 409, "name");
    api.refuses("DELETE credentials/file", "", 409, "name");
    api.refuses("DELETE credentials/missing", "", 404, "name");
    api.refuses("PUT credentials/new", "{'secret': 'no master key is set'}", 400, "secret");
    api.refuses("GET errors?limit=0", "", 400, "limit");
    api.refuses("POST groups/orders/dead-letters/replay?id=7", "", 404, "id");
    assertThat(api.call("POST groups", " ".repeat(9 << 20)).status()).isEqualTo(413);

    assertThat(state.get()).isEqualTo(before);
    assertThat(service.log()).doesNotContain("ERROR");
  }

  @Test
  void everyRouteNeedsTheTokenWhichIsMadeIfNoneIsSet() {
    var service = serve("", Map.of("TAILRACE_TOKEN", ""));
    JsonNode paths = Json.parse(service.get("/q/openapi?format=json").body()).get("paths");

    assertThat(paths.size()).isGreaterThan(15);
    assertThat(service.get("/q/openapi").body()).contains("\npaths:");
    paths.forEachEntry((path, methods) ->
        methods.forEachEntry((method, _) -> {
          String request =
              method.toUpperCase(Locale.ROOT)
                  + " "
                  + path.replace("/api/v1/", "").replaceAll("[{}]", "");
          service.api().refuses(request, "", 401, "");
          service.api().withToken("").refuses(request, "", 401, "");
        }));
    assertThat(
            service
                .api()
                .withToken(db.text("SELECT value FROM tailrace.properties WHERE name = 'token'"))
                .ok("GET groups"))
        .isEmpty();
    assertThat(service.command(Map.of("TAILRACE_DATABASE", db.url()), "status"))
        .startsWith("0\nSOURCE");
  }
}
