package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.testing.Servers;
import dev.tailrace.testing.SqlCalls;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/// The tests share one service, whose SQL login is not the home's.
class TaskIT {

  private static TestDatabase db;
  private static TailraceProcess service;

  @BeforeAll
  static void start() {
    db = Servers.postgres().newDatabase();
    db.execute(
        "CREATE ROLE task_author LOGIN PASSWORD 'planted-author'",
        "GRANT CREATE ON DATABASE " + db.name() + " TO task_author",
        "GRANT CREATE ON SCHEMA public TO task_author");
    String yaml =
        """
        credentials:
          author: {identity: task_author, secret: planted-author}
        sql: {credential: author}
        """;
    service = new TailraceProcess(db.url(), yaml, TailraceProcess.QUICK).awaitReady();
  }

  @AfterAll
  static void stop() {
    service.stop();
    db.execute(
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE NOT active");
  }

  @Test
  void aScheduledTaskSkipsUntilItsStreamHasDataAndShowsItsNextRun() {
    sql(
        """
        create table customer (email text);
        create table vouchers (email text);
        create stream customer_stream on table customer;
        create or replace task process_new_customers
          user_task_managed_initial_warehouse_size = 'XSMALL' schedule = '1 Second'
          WHEN SYSTEM$STREAM_HAS_DATA('CUSTOMER_STREAM')
          AS insert into vouchers select email from customer_stream;
        """);
    assertThat(state("process_new_customers")).isEqualTo("suspended");
    sql("alter task process_new_customers resume");
    awaitHistory("process_new_customers", "state, error_code, query_id", "SKIPPED|0040003|NULL");
    db.execute("INSERT INTO customer VALUES ('a@example.com')");
    awaitHistory("process_new_customers", "state, scheduled_from", "SUCCEEDED|SCHEDULE");
    assertThat(sql("SELECT email FROM vouchers UNION ALL SELECT email FROM customer_stream"))
        .containsExactly("a@example.com");
    sql("alter task process_new_customers suspend");

    sql(
        "CREATE TASK nightly SCHEDULE = 'USING CRON 0 3 * * * UTC' AS SELECT 1; ALTER TASK nightly RESUME");
    assertThat(history("nightly", "state, (scheduled_time AT TIME ZONE 'UTC')::time"))
        .containsExactly("SCHEDULED|03:00:00");
    sql("ALTER TASK nightly SUSPEND");
    assertThat(history("nightly", "state")).isEmpty();
  }

  @Test
  void aTriggeredTaskRunsOnlyForChangesAndOneThatConsumesNothingRests() {
    sql(
        """
        CREATE TABLE clicks (n int);
        CREATE TABLE counted (n int);
        CREATE STREAM click_stream ON TABLE clicks;
        CREATE STREAM unread ON TABLE clicks;
        CREATE TASK counts WHEN SYSTEM$STREAM_HAS_DATA('click_stream') AS INSERT INTO counted SELECT n FROM click_stream;
        CREATE TASK idles WHEN SYSTEM$STREAM_HAS_DATA('unread') AS SELECT 1;
        ALTER TASK counts RESUME;
        ALTER TASK idles RESUME;
        """);
    for (int click = 1; click <= 10; click++) {
      db.execute("INSERT INTO clicks VALUES (" + click + ")");
      long expected = click;
      service.awaitUntil("the run", () -> db.number("SELECT count(*) FROM counted") == expected);
    }
    service.awaitUntil("two idle runs", () -> history("idles", "1").size() >= 2);
    sql("ALTER TASK counts SUSPEND; ALTER TASK idles SUSPEND");
    assertThat(history("counts", "state, scheduled_from"))
        .hasSize(10)
        .containsOnly("SUCCEEDED|TRIGGER");
    assertThat(db.texts("SELECT DISTINCT consumed FROM tailrace.task_runs WHERE name = 'counts'"))
        .containsExactly("t");
    assertThat(
            history(
                "idles",
                "scheduled_time - lag(completed_time) OVER (ORDER BY scheduled_time) >= '1 second'"))
        .containsOnly("NULL", "t");
  }

  @Test
  void aGraphPassesValuesOnAndIsRetriedFromTheTaskThatFailed() {
    sql(
        """
        CREATE SCHEMA "Odd; schema";
        SET search_path = "Odd; schema";
        CREATE TABLE steps (id serial, step text);
        CREATE TASK "it's ""top\"\"" TASK_AUTO_RETRY_ATTEMPTS = 1 AS SELECT SYSTEM$SET_RETURN_VALUE('o''k');
        CREATE TASK middle AFTER "it's ""top\"\"" WHEN SYSTEM$GET_PREDECESSOR_RETURN_VALUE() = 'o''k' AS
          BEGIN
            INSERT INTO steps (step) VALUES ('middle');
            SELECT SYSTEM$SET_RETURN_VALUE(count(*)::text) FROM late;
          END;
        CREATE TASK bottom AFTER middle AS INSERT INTO steps (step) VALUES (SYSTEM$GET_PREDECESSOR_RETURN_VALUE('MIDDLE'));
        CREATE TASK sweep FINALIZE = "it's ""top\"\"" AS INSERT INTO steps (step) VALUES ('sweep');
        SET search_path = "Odd; schema", tailrace_sql;
        SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('"it''s ""top\"\""');
        """);
    String top = "\"Odd; schema\".\"it's \"\"top\"\"\"";
    assertThat(error("EXECUTE TASK " + top + " AWAIT"))
        .contains("middle ended as FAILED", "\"late\" does not exist");
    assertThat(error("DROP TASK \"Odd; schema\".bottom")).contains("SUSPEND first");
    sql("CREATE TABLE \"Odd; schema\".late (); EXECUTE TASK " + top + " RETRY LAST");
    awaitHistory("sweep", "attempt_number, state", "3|SUCCEEDED");
    assertThat(history("middle", "attempt_number, scheduled_from, state, error_code"))
        .containsExactly(
            "3|MANUAL RETRY|SUCCEEDED|NULL",
            "2|AUTOMATIC RETRY|FAILED|42P01",
            "1|EXECUTE_TASK|FAILED|42P01");
    assertThat(db.texts("SELECT step FROM \"Odd; schema\".steps ORDER BY id"))
        .containsExactly("sweep", "middle", "0", "sweep");
    assertThat(
            sql(
                "SELECT count(*), count(DISTINCT graph_run_group_id) FROM tailrace.task_history(schema_name => 'Odd; schema')"))
        .containsExactly("7|1");
    assertThat(error("EXECUTE TASK " + top + " RETRY LAST")).contains("no run to retry");
    sql("DROP TASK " + top);
    assertThat(state("middle")).isEqualTo("suspended");
  }

  @Test
  void aFailingTaskKeepsItsChangesAndIsSuspendedVisibly() {
    sql(
        """
        CREATE TABLE divisors (n int);
        CREATE TABLE quotients (n int);
        CREATE STREAM divisor_stream ON TABLE divisors;
        INSERT INTO divisors VALUES (0);
        CREATE TASK divides SUSPEND_TASK_AFTER_NUM_FAILURES = 2 WHEN SYSTEM$STREAM_HAS_DATA('divisor_stream') AS
          BEGIN
            INSERT INTO quotients SELECT n FROM divisor_stream;
            INSERT INTO quotients SELECT 1 / n FROM divisor_stream;
          END;
        ALTER TASK divides RESUME;
        """);
    service.awaitUntil(
        "the suspension", () -> service.metric("tailrace_tasks_auto_suspended") == 1);
    assertThat(history("divides", "state, error_message"))
        .containsExactly("FAILED_AND_AUTO_SUSPENDED|division by zero", "FAILED|division by zero");
    assertThat(state("divides")).isEqualTo("suspended");
    assertThat(sql("SELECT (SELECT count(*) FROM quotients), count(*) FROM divisor_stream"))
        .containsExactly("0|1");
    assertThat(service.metric("tailrace_task_failures_total")).isGreaterThanOrEqualTo(2);
    assertThat(service.api().ok("GET errors").toString())
        .containsOnlyOnce("public.divides failed: division by zero")
        .contains("is suspended after 2");
  }

  @Test
  void aTimeOutOrADropEndsTheStatement() {
    sql("CREATE TASK slow USER_TASK_TIMEOUT_MS = 300 AS SELECT pg_sleep(600)");
    assertThat(error("EXECUTE TASK slow AWAIT")).contains("FAILED", "time-out of 300 ms");
    awaitSleepers(0);
    sql("CREATE OR REPLACE TASK slow AS SELECT pg_sleep(600); EXECUTE TASK slow");
    awaitSleepers(1);
    sql("DROP TASK slow");
    awaitSleepers(0);
    assertThat(history("slow", "state")).containsExactly("CANCELLED", "FAILED");
  }

  @Test
  void aRunThatLosesItsConnectionStartsAgainAndOneRequestWaits() throws SQLException {
    sql("CREATE TABLE gate (n int); CREATE TASK gated AS INSERT INTO gate VALUES (1)");
    try (Connection holder = db.connect()) {
      holder.setAutoCommit(false);
      TestDatabase.execute(holder, "LOCK gate");
      sql("EXECUTE TASK gated; EXECUTE TASK gated; EXECUTE TASK gated");
      service.awaitUntil(
          "the run",
          () ->
              !db.texts(
                      "SELECT pg_terminate_backend(pid) FROM pg_locks WHERE relation = 'gate'::regclass AND NOT granted")
                  .isEmpty());
    }
    service.awaitUntil(
        "both runs",
        () ->
            db.number(
                    "SELECT count(*) FROM tailrace.tasks WHERE name = 'gated' AND (running OR waiting IS NOT NULL)")
                == 0);
    assertThat(history("gated", "state, attempt_number"))
        .containsExactly("SUCCEEDED|1", "SUCCEEDED|1");
    assertThat(db.number("SELECT count(*) FROM gate")).isEqualTo(2);
  }

  @Test
  void historyIsBounded() {
    sql("CREATE TASK busy AS SELECT 1; EXECUTE TASK busy AWAIT");
    db.execute(
        """
        INSERT INTO tailrace.task_runs (task_id, number, schema_name, name, query_text, root_id, graph_version,
                                        group_id, attempt, origin, state, scheduled_time, completed_time)
        SELECT task_id, n, schema_name, name, '', root_id, 1, gen_random_uuid(), 1, origin, state,
               now() - n * interval '1 hour', now()
        FROM tailrace.task_runs, generate_series(2, 10000) n WHERE name = 'busy'
        """);
    sql("EXECUTE TASK busy AWAIT");
    assertThat(db.number("SELECT count(*) FROM tailrace.task_runs WHERE name = 'busy'"))
        .isEqualTo(10_000);
    assertThat(history("busy", "1")).hasSize(100);
    assertThat(
            sql("SELECT 1 FROM tailrace.task_history(task_name => 'BUSY', result_limit => 10000)"))
        .hasSize(7 * 24 - 1);
  }

  @Test
  void refusesWhatCannotRunAndCreatesNothing() {
    sql(
        "CREATE TASK one AS SELECT 1; CREATE TASK two AFTER one AS SELECT 1; CREATE TASK other AS SELECT 1; CREATE TASK closes FINALIZE = other AS SELECT 1");
    Map.ofEntries(
            Map.entry("CREATE TASK ONE", "exists"),
            Map.entry("CREATE TASK nowhere.bad", "schema"),
            Map.entry("CREATE TASK bad SCHEDULE = '1 day'", "Expected a schedule"),
            Map.entry("CREATE TASK bad SCHEDULE = '1 minute' AFTER one", "graph's root"),
            Map.entry("CREATE TASK bad ALLOW_OVERLAPPING_EXECUTION = TRUE", "NO_OVERLAP"),
            Map.entry("CREATE TASK bad TASK_AUTO_RETRY_ATTEMPTS = 31", "0 to 30"),
            Map.entry("CREATE TASK bad WHEN no_such_function()", "no_such_function"),
            Map.entry("CREATE TASK bad AFTER nobody", "No task is named nobody"),
            Map.entry("CREATE TASK bad AFTER one, other", "different graphs"),
            Map.entry("CREATE TASK bad AFTER closes", "finalizer"),
            Map.entry("CREATE TASK bad FINALIZE = other", "has the finalizer"),
            Map.entry("CREATE TASK bad FINALIZE = two", "is not one"),
            Map.entry("BEGIN; CREATE TASK bad", "transaction"),
            Map.entry("CREATE OR REPLACE TASK one AFTER two", "follow itself"))
        .forEach(
            (head, message) -> assertThat(error(head + " AS SELECT 1")).as(head).contains(message));
    assertThat(error("EXECUTE TASK two")).contains("not a root");
    assertThat(error("DROP TASK bad")).contains("No task is named bad");
    assertThat(error("SELECT SYSTEM$SET_RETURN_VALUE('x')")).contains("only in a task");
    assertThat(sql("DROP TASK IF EXISTS bad; SHOW TASKS"))
        .anyMatch(row -> row.contains("|two|") && row.contains("[\"public.one\"]"));
  }

  @Test
  void aGraphThatHasLostItsRootRunsOnlyOnceItHasOneAgain() {
    sql(
        """
        CREATE TASK trunk AS SELECT 1;
        CREATE TASK east AFTER trunk AS SELECT 1;
        CREATE TASK west AFTER trunk AS SELECT 1;
        CREATE TASK meets AFTER east, west AS SELECT 1;
        DROP TASK trunk;
        """);
    assertThat(error("EXECUTE TASK east"))
        .contains("public.meets follows tasks with different roots");
    sql(
        """
        CREATE OR REPLACE TASK west AFTER east AS SELECT 1;
        SELECT SYSTEM$TASK_DEPENDENTS_ENABLE('east');
        EXECUTE TASK east AWAIT;
        """);
    assertThat(history("meets", "state")).containsExactly("SUCCEEDED");
  }

  @Test
  void theApiDoesTheSame() {
    var api = service.api();
    assertThat(
            api.ok(
                    "POST tasks",
                    "{'name': 'Rest', 'schedule': '1 hour', 'when': '1 < 2', 'sql': 'SELECT 1; SELECT 2'}")
                .path("state")
                .asText())
        .isEqualTo("suspended");
    assertThat(api.ok("POST tasks/rest/resume").path("state").asText()).isEqualTo("started");
    assertThat(api.ok("POST tasks/rest/execute", "{'await': true}").path("status").asText())
        .contains("SUCCEEDED");
    assertThat(api.ok("GET tasks/rest/history").findValuesAsText("state"))
        .containsExactly("SCHEDULED", "SUCCEEDED");
    assertThat(api.ok("POST tasks/rest/suspend").path("state").asText()).isEqualTo("suspended");
    assertThat(api.ok("GET tasks").findValuesAsText("name")).contains("rest");
    api.refuses("POST tasks", "{'name': 'rest', 'sql': 'SELECT 1'}", 409, "name");
    api.refuses("POST tasks", "{'name': 'bad', 'sql': 'COMMIT'}", 400, "sql");
    api.refuses("POST tasks", "{'name': 'bad', 'sql': 'SELECT 1', 'colour': 'red'}", 400, "colour");
    api.refuses("POST tasks", "{'name': 'not a name', 'sql': 'SELECT 1'}", 400, "name");
    api.ok("DELETE tasks/rest");
    api.refuses("GET tasks/rest", "", 404, "name");
  }

  @Test
  void otherRolesReachNothingOfTasks() {
    sql("SELECT 1");
    db.execute("CREATE ROLE task_stranger");
    for (String statement :
        List.of(
            "TABLE tailrace.tasks",
            "TABLE tailrace.task_runs",
            "TABLE tailrace.task_list",
            "TABLE tailrace.task_history_rows",
            "SELECT tailrace.task_history()",
            "SELECT tailrace.task_id('one', '{public}')",
            "SELECT tailrace.resume_tasks('{}')",
            "SELECT tailrace.resume_task_and_dependents(NULL)",
            "SELECT tailrace.finish_task_run(NULL, NULL, false)",
            "SELECT tailrace_sql.system$task_dependents_enable('one')")) {
      assertThatThrownBy(() -> db.execute("SET ROLE task_stranger; " + statement), statement)
          .hasMessageContaining("permission denied");
    }
  }

  private static void awaitSleepers(int count) {
    service.awaitUntil(
        count + " sleepers",
        () ->
            db.number(
                    "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()")
                == count);
  }

  private static void awaitHistory(String task, String columns, String row) {
    service.awaitUntil(row, () -> history(task, columns).contains(row));
  }

  private static List<String> history(String task, String columns) {
    return sql(
        "SELECT %s FROM TABLE(information_schema.task_history(TASK_NAME => '%s'))"
            .formatted(columns, task));
  }

  private static String state(String task) {
    return db.text("SELECT state FROM tailrace.task_list WHERE name = '" + task + "'");
  }

  private static List<String> sql(String script) {
    return SqlCalls.run(service, script);
  }

  private static String error(String script) {
    return SqlCalls.error(service, script);
  }
}
