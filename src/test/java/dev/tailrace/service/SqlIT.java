package dev.tailrace.service;

import static dev.tailrace.testing.SqlCalls.error;
import static dev.tailrace.testing.SqlCalls.run;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.statement.Script;
import dev.tailrace.testing.ApiCalls;
import dev.tailrace.testing.Json;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// `tailrace sql` and `POST sql`, on one service that has no master key.
class SqlIT {
  private static TestDatabase db;
  private static TailraceProcess service;

  @TempDir Path folder;

  @BeforeAll
  static void start() {
    db = Servers.postgres().newDatabase();
    service = new TailraceProcess(db.url(), "", TailraceProcess.QUICK).awaitReady();
  }

  @AfterAll
  static void stop() {
    service.close();
  }

  private static String command(String... options) {
    return service.command(
        ServiceScenario.WITH_TOKEN,
        Stream.concat(Stream.of("sql"), Stream.of(options)).toArray(String[]::new));
  }

  private String file(String script) {
    return Machine.write(folder.resolve("script.sql"), script).toString();
  }

  @Test
  void runsSnowflakesStatementsAsTheyAreWritten() {
    run(
        service,
        """
        create table member (mail text, wants_news boolean);
        create table mailing (mail text);
        create stream member_stream on table member;
        insert into member values ('ann@example.org', True), ('bob@example.org', False);
        """);
    String joined =
        "Select mail from member_stream where WANTS_news = TRUE and METADATA$ACTION = 'INSERT' and METADATA$ISUPDATE = 'FALSE'";
    assertThat(run(service, joined)).containsExactly("ann@example.org");
    assertThat(
            run(
                service,
                "SELECT to_timestamp(SYSTEM$STREAM_GET_TABLE_TIMESTAMP('member_stream')) <= now()"))
        .containsExactly("t");
    assertThat(
            run(
                service,
                "insert into mailing "
                    + joined
                    + "; Select SYSTEM$STREAM_HAS_DATA('MEMBER_stream');"))
        .containsExactly("f");

    run(
        service,
        """
        create or replace task enrol
        user_task_managed_initial_warehouse_size = 'XSMALL'
        schedule = '1 Minute'
        WHEN
        SYSTEM$STREAM_HAS_DATA('MEMBER_STREAM')
        AS
        insert into mailing %s;
        alter task enrol resume;
        alter task enrol suspend;
        CREATE OR REPLACE STREAM Member_additions  ON TABLE member append_only=true;
        insert into member values ('cy@example.org', True);
        execute task enrol await;
        """
            .formatted(joined));
    assertThat(
            run(
                service,
                "SELECT lower(name), state, error_message FROM TABLE(information_schema.task_history())"))
        .contains("enrol|SUCCEEDED|NULL");
    assertThat(
            run(
                service,
                """
                begin;
                  insert into mailing select 'a ' || mail from member_additions;
                  insert into mailing select 'b ' || mail from member_additions;
                commit;
                select mail from mailing union all select mail from member_additions\
                """))
        .containsExactlyInAnyOrder(
            "ann@example.org", "cy@example.org", "a cy@example.org", "b cy@example.org");

    assertThat(run(service, "SHOW STREAMS LIKE 'MEMBER%'")).hasSize(2);
    assertThat(run(service, "DESC STREAM member_additions"))
        .singleElement()
        .asString()
        .contains("|APPEND_ONLY|");
    assertThat(run(service, "DESCRIBE TASK enrol")).singleElement().asString().contains("1 Minute");
    assertThat(run(service, "SHOW TASKS LIKE 'enrol'")).hasSize(1);
    assertThat(run(service, "DROP TASK enrol; DROP TASK IF EXISTS enrol; SHOW TASKS LIKE 'enrol'"))
        .isEmpty();
    assertThat(
            run(
                service,
                "DROP STREAM member_additions; DROP STREAM IF EXISTS member_additions; SHOW STREAMS LIKE 'member%'"))
        .hasSize(1);
  }

  @Test
  void startsAStreamAtAnExpressionAndKeepsOddNames() {
    assertThat(
            run(
                service,
                """
                CREATE TABLE "odd; 't" (id int);
                CREATE STREAM "first; --" ON TABLE "odd; 't";
                INSERT INTO "odd; 't" VALUES (1);
                CREATE TEMP TABLE mark AS SELECT clock_timestamp() AS t;
                INSERT INTO "odd; 't" VALUES (2);
                CREATE STREAM since ON TABLE "odd; 't" AT (TIMESTAMP => (SELECT t FROM mark));
                CREATE STREAM same ON TABLE "odd; 't" AT (STREAM => '"first; --"');
                SELECT (SELECT sum(id) FROM since), (SELECT sum(id) FROM same)\
                """))
        .containsExactly("2|3");
    assertThat(error(service, "CREATE STREAM never ON TABLE \"odd; 't\" AT (OFFSET => NULL::int)"))
        .contains("not null");
  }

  @Test
  void servesStreamsOverRest() {
    db.execute("CREATE TABLE parcels (id int)");
    ApiCalls api = service.api();
    assertThat(
            api.ok(
                    "POST streams",
                    "{'name': 'parcel_log', 'table': 'parcels', 'append-only': true}")
                .path("mode")
                .asText())
        .isEqualTo("APPEND_ONLY");
    assertThat(api.ok("GET streams").findValuesAsText("name"))
        .contains(api.ok("GET streams/parcel_log").path("name").asText());
    api.refuses("POST streams", "{'name': 'parcel_log', 'table': 'parcels'}", 409, "name");
    assertThat(api.call("POST streams", "{'name': 'a b', 'table': 'parcels'}").status())
        .isEqualTo(400);
    api.ok("DELETE streams/parcel_log");
    api.refuses("GET streams/parcel_log", "", 404, "name");
    api.refuses("POST sql", "{'query': 'SELECT 1'}", 400, "query");
  }

  @Test
  void placesAServersErrorAndRollsBack() {
    List<JsonNode> lines =
        SqlCalls.lines(
            service,
            "BEGIN; CREATE TABLE undone ();\r\nSELECT '😀'\r\n  FROM TABLE(generate_series(1, 2)) WHERE '😀' = nothing; COMMIT; CREATE TABLE undone ()");
    assertThat(lines.getLast())
        .isEqualTo(
            Json.parse(
                """
                {"error": {"message": "column \\"nothing\\" does not exist", "state": "42703", "line": 3, "column": 49}}\
                """));
    assertThat(db.text("SELECT to_regclass('undone')")).isNull();
  }

  @Test
  void refusesWhatItCannotDo() {
    assertThat(error(service, "BEGIN; DROP STREAM IF EXISTS x")).contains("inside a transaction");
    assertThat(error(service, "BEGIN; EXEC sp_disable_event_stream"))
        .contains("inside a transaction");
    assertThat(error(service, "CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'x'"))
        .contains("TAILRACE_MASTER_KEY, which is not set");
    assertThat(error(service, "USE master")).contains(db.name());
    assertThat(error(service, "CREATE TASK t USER_TASK_TIMEOUT_MS = -1 AS SELECT 1"))
        .startsWith("USER_TASK_TIMEOUT_MS: ");
  }

  @Test
  void runsAWindowsScriptAndPrintsOnlyRowsAsJson() {
    String script =
        "\uFEFFcreate type mood as enum ('ok');\r\ngo\r\nselect 1 as n, $$a;\r\nb$$ as t, true as b, 1.50 as d, 'ok'::mood as m -- end";
    assertThat(command("--format", "json", "-f", file(script)))
        .isEqualTo(
            """
            0
            {"n":1,"t":"a;\\nb","b":true,"d":"1.50","m":"ok"}
            """);
  }

  @Test
  void stopsAtASyntaxErrorAndExitsOne() {
    assertThat(command("-c", "SELECT 7 AS n; BEGIN;\nCREATE STREAM s ON t; SELECT 8"))
        .isEqualTo(
            """
            1
            n
            -
            7
            (1 row)
            BEGIN
            The open transaction is rolled back.
            Line 2, column 20: Expected TABLE.
            """);
  }

  @Test
  void rollsBackATransactionThatAScriptLeavesOpen() {
    assertThat(command("-c", "BEGIN; CREATE TABLE unfinished ()"))
        .startsWith("1\n")
        .contains("Expected COMMIT");
    assertThat(db.text("SELECT to_regclass('unfinished')")).isNull();
  }

  @Test
  void takesAScriptOfEightMegabytesAndNoMore() {
    String query = "SELECT repeat('x', 100) FROM generate_series(1, 100000) -- ";
    String script = query + "x".repeat(Script.MAX_BYTES - query.length());
    assertThat(command("--format", "csv", "-f", file(script)).lines().count()).isEqualTo(100_002);
    assertThat(command("-f", file(script + "x"))).startsWith("2\n").contains("over 8 MB");
  }

  @Test
  void needsTheToken() {
    assertThat(
            service.command(Map.of("TAILRACE_TOKEN", "another-api-token"), "sql", "-c", "SELECT 1"))
        .startsWith("2\n")
        .contains("refuses the token");
  }

  private static WebSocket prompt() {
    return service
        .api()
        .http()
        .newWebSocketBuilder()
        .header("Authorization", "Bearer " + TailraceProcess.TOKEN)
        .buildAsync(
            URI.create(service.address().replace("http", "ws") + "/api/v1/sql/socket?prompt=true"),
            new WebSocket.Listener() {})
        .join();
  }

  @Test
  void closesAPromptWhoseSessionIsLost() {
    WebSocket socket = prompt();
    socket.sendText("SELECT pg_terminate_backend(pg_backend_pid())", true).join();
    service.awaitUntil("the socket to close", socket::isInputClosed);
  }

  @Test
  void keepsATransactionUntilItsSocketCloses() {
    WebSocket socket = prompt();
    String holding =
        "SELECT count(*) FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND objid = 4711 AND ";
    socket.sendText("BEGIN; SELECT pg_advisory_xact_lock(4711)", true).join();
    service.awaitUntil("the lock", () -> db.number(holding + "state = 'idle in transaction'") == 1);
    socket.sendText("SELECT pg_sleep(600)", true).join();
    service.awaitUntil("the statement", () -> db.number(holding + "wait_event = 'PgSleep'") == 1);
    socket.abort();
    service.awaitUntil("the rollback", () -> db.number(holding + "true") == 0);
  }

  @Test
  void holdsAQueryBackForASlowReader() {
    var request =
        HttpRequest.newBuilder(URI.create(service.address() + "/api/v1/sql"))
            .header("Authorization", "Bearer " + TailraceProcess.TOKEN)
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "{\"sql\": \"SELECT repeat('x', 1000) AS endless, generate_series(1, 1e12)\"}"))
            .build();
    var reply =
        Machine.unchecked(
            () -> service.api().http().send(request, HttpResponse.BodyHandlers.ofInputStream()));
    String running =
        "SELECT count(*) FROM pg_stat_activity WHERE query LIKE '%AS endless%' AND pid <> pg_backend_pid() AND  ";
    service.awaitUntil(
        "the server to wait", () -> db.number(running + "wait_event = 'ClientWrite'") == 1);
    Machine.unchecked(() -> {
      reply.body().close();
      return true;
    });
    service.awaitUntil("the query to end", () -> db.number(running + "true") == 0);
  }

  @Test
  void failsACommitThatRollsBack() {
    String caught =
        "BEGIN; CREATE TABLE dropped (); BEGIN TRY SELECT 1 / 0 END TRY BEGIN CATCH PRINT 'x' END CATCH;";
    assertThat(error(service, caught + "commit")).contains("Nothing is committed");
    assertThat(run(service, caught + "rollback; SELECT to_regclass('dropped')"))
        .containsExactly("NULL");
  }

  @Test
  void catchesNoLostSession() {
    assertThat(
            error(
                service,
                "BEGIN TRY SELECT pg_terminate_backend(pg_backend_pid()) END TRY BEGIN CATCH PRINT 'x' END CATCH"))
        .contains("terminating connection");
  }
}
