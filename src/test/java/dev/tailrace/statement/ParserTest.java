package dev.tailrace.statement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Failure;
import dev.tailrace.settings.Settings;
import dev.tailrace.testing.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ParserTest {
  private static List<Statement> parse(String script) {
    var parser = new Parser(new Cursor(script));
    var statements = new ArrayList<Statement>();
    while (parser.hasNext()) {
      statements.add(parser.next().statement());
    }
    return statements;
  }

  private static List<String> pieces(String script) {
    return parse(script).stream()
        .map(each ->
            each instanceof Statement.Native(String text) ? text : each.getClass().getSimpleName())
        .toList();
  }

  private static String error(String script) {
    try {
      return "No error in " + parse(script);
    } catch (SyntaxError e) {
      return ScriptError.at(script, e.offset, SyntaxError.STATE, e.getMessage()).toString();
    }
  }

  private static JsonNode json(String text) {
    return Json.parse(text.replace('`', '"'));
  }

  static Settings arguments(String call) {
    return ((Statement.Call) parse(call).getFirst()).arguments();
  }

  static List<String> statementsOfPostgres() {
    return List.of(
        "SELECT ';', 'it''s;', \"a;\"\"b\"",
        "SELECT E'\\';', e'\\\\', '\\'",
        "SELECT $$;$$, $a$ $$; $b$ $a$, $1, a$b$",
        "SELECT 1 /* ; /* ; */ ; */ + 2 -- ;\n + 3",
        "SELECT '\nGO\n'",
        "SELECT a,\ngo\nFROM t",
        "SELECT a[1], b @> c, @ d, 'é😀' FROM t",
        "SELECT a\nprint FROM t",
        "SELECT CASE WHEN a THEN 1 END catch FROM t",
        "CREATE FUNCTION f() RETURNS TABLE(a int) BEGIN ATOMIC SELECT CASE WHEN true THEN 1 END; SELECT t.end AS end FROM t; END",
        "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)",
        "BEGIN",
        "END",
        "EXECUTE task(1)",
        "EXECUTE plan",
        "DECLARE c CURSOR FOR SELECT 1",
        "SHOW search_path",
        "CREATE TABLE stream (task int)",
        "SELECT * FROM (TABLE t) x, information_schema.task_history()",
        "DROP TABLE task");
  }

  @ParameterizedTest
  @MethodSource("statementsOfPostgres")
  void passesOnPostgresStatementsAsWritten(String statement) {
    assertThat(pieces("\uFEFF-- first\r\n" + statement + ";;\r\n/* second */" + statement))
        .containsExactly(statement, statement);
  }

  @Test
  void splitsAnyMixOfStatementsAndSeparators() {
    var random = new Random(5);
    List<String> separators =
        List.of(
            ";", " ;\r\n", "\nGO\n", "\r\n  go -- on\r\n", "; /* ' */ ", ";-- \"\n", ";\nGo\n;");
    for (int round = 0; round < 300; round++) {
      var statements = new ArrayList<>(statementsOfPostgres());
      Collections.shuffle(statements, random);
      String script =
          statements.stream()
              .map(each -> each + separators.get(random.nextInt(separators.size())))
              .collect(Collectors.joining());
      assertThat(pieces(script)).as(script).isEqualTo(statements);
    }
  }

  @Test
  void endsAnyJumbleWithStatementsOrASyntaxError() {
    var random = new Random(7);
    List<String> words =
        List.of(
            "CREATE STREAM s ON TABLE t~CREATE TASK t~AS~BEGIN~END~TRY~CATCH~AT (~OFFSET =>~WHEN~EXEC~sp_drop_event_stream_group~@group_name~=~,~;~(~)~[~]~'~\"~$$~/*~*/~--~\n~GO~E'\\~FROM TABLE(~CASE~PRINT~DECLARE @x~1~😀"
                .split("~", -1));
    for (int round = 0; round < 20_000; round++) {
      String script =
          random
              .ints(1 + random.nextInt(10), 0, words.size())
              .mapToObj(words::get)
              .collect(Collectors.joining(" "));
      assertThat(error(script)).as(script).matches("(?s)No error in .*|Line \\d+, column \\d+: .+");
    }
  }

  @Test
  void rewritesTableFunctionsInPlace() {
    assertThat(
            pieces(
                "SELECT 'TABLE(' FROM TABLE(information_schema.task_history(f(1))) h JOIN table (g()) x"))
        .containsExactly(
            "SELECT 'TABLE(' FROM       tailrace          .task_history(f(1))  h JOIN        g()  x");
  }

  @Test
  void readsAStreamsOptionsInAnyOrderAndLetterCase() {
    var create =
        (Statement.CreateStream)
            parse(
                    "create or replace stream s.\"A\"\"b\" copy grants on table shop.[x]]y].t comment = E'a\\n\\u00e9\\'' Append_Only=TRUE at (offset => -60 * (2))")
                .getFirst();
    assertThat(create.request().get("name").text()).isEqualTo("s.\"A\"\"b\"");
    assertThat(create.request().get("table").text()).isEqualTo("shop.\"x]y\".t");
    assertThat(create.request().get("comment").text()).isEqualTo("a\né'");
    assertThat(List.of("replace", "copy-grants", "append-only"))
        .allMatch(key -> create.request().get(key).flag(false));
    assertThat(create.moments())
        .isEqualTo(Map.of("at-timestamp", "now() + (-60 * (2)) * interval '1 second'"));
  }

  @Test
  void readsATaskWithABlock() {
    List<Statement> script =
        parse(
            """
            CREATE TASK IF NOT EXISTS t WAREHOUSE = small, USER_TASK_TIMEOUT_MS = 5 AFTER a, b
            WHEN CAST(1 AS boolean) AS BEGIN
              SELECT CASE WHEN a THEN 1 END;
              SELECT 2
            END;
            EXECUTE TASK t RETRY LAST AWAIT\
            """);
    assertThat(((Statement.CreateTask) script.getFirst()).request().redacted())
        .isEqualTo(
            json(
                """
                {`name`: `t`, `replace`: false, `if-not-exists`: true, `warehouse`: `small`, `user-task-timeout-ms`: `5`, `after`: [`a`, `b`],
                 `when`: `CAST(1 AS boolean)`, `statements`: [`SELECT CASE WHEN a THEN 1 END`, `SELECT 2`]}\
                """));
    assertThat(script.getLast()).isEqualTo(new Statement.ExecuteTask("t", true, true));
  }

  @Test
  void needsNoSemicolonsAroundSqlServersStatements() {
    assertThat(
            pieces(
                """
                USE [shop]
                DECLARE @id BIGINT, @name AS nvarchar(20)
                EXEC sys.sp_enable_event_stream
                SELECT 1
                CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = N'a', SECRET = 'b'
                BEGIN TRY SELECT 2 END TRY BEGIN CATCH PRINT 'a' + ERROR_MESSAGE() END CATCH
                EXECUTE [sys].[sp_drop_event_stream_group] orders
                """))
        .containsExactly("Use", "Ignored", "Call", "SELECT 1", "PutCredential", "Try", "Call");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          CREATE STREAM s TABLE t | 17: Expected ON.
          CREATE STREAM "😀" ON VIEW v | 22: Expected TABLE: a stream cannot be on a view
          CREATE STREAM s ON TABLE t INSERT_ONLY = TRUE | 28: INSERT_ONLY is for
          CREATE STREAM s ON TABLE t AT (STATEMENT => 'x') | 32: PostgreSQL's statements have no ids
          CREATE STREAM s ON TABLE t AT (OFFSET => 1; SELECT 1) | 43: Expected ")"
          CREATE STREAM s ON TABLE t APPEND_ONLY = 1 | 42: Expected TRUE or FALSE.
          CREATE STREAM s ON TABLE t COMMENT = '' COMMENT = '' | 41: This is given twice
          CREATE OR REPLACE TASK IF NOT EXISTS t AS SELECT 1 | 24: Expected OR REPLACE or IF NOT EXISTS
          CREATE TASK t AS | 17: Expected a statement.
          CREATE TASK t AS BEGIN SELECT 1; | 33: Expected END.
          CREATE TASK t AS BEGIN SELECT 1; COMMIT; END | 34: A task's run is one transaction
          CREATE TASK t AS DROP STREAM s | 18: A task runs PostgreSQL's statements
          ALTER TASK t PAUSE | 14: Expected RESUME or SUSPEND.
          DROP STREAM a b | 15: Expected ";".
          BEGIN TRY SELECT 1 END TRY | 27: Expected BEGIN CATCH.
          DECLARE @x int = 1 | 16: Variables hold no values
          EXEC sp_who | 6: Expected one of the procedures
          EXEC sp_drop_event_stream_group @group_name = 'a', @stream_group_name = 'b' | 52: This is given twice
          EXEC sp_drop_event_stream_group 'a', 'hush' | 38: Expected at most 1
          EXEC sp_drop_event_stream_group @hush = 1 | 33: Expected one of the parameters
          CREATE MASTER KEY ENCRYPTION BY PASSWORD 'hush' | 42: Expected "=".
          CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a', SECRET = hush | 67: Expected a string
          CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a', SECRET = 'hush | 67: Expected the end of the string
          SELECT $a$ hush | 8: Expected the end of the dollar quote
          SELECT /* /* */ | 8: Expected the end of the comment
          """)
  void saysWhereAndWhatWasExpectedWithoutQuoting(String statement, String message) {
    assertThat(error("\uFEFFSELECT 1;\r\n" + statement))
        .startsWith("Line 2, column " + message)
        .doesNotContain("hush");
  }

  @Test
  void doesNotRunACallWhoseCommaIsMissing() {
    assertThat(error("CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'a'\nSECRET = 'b'"))
        .startsWith("Line 2, column 1: Expected \",\"");
    assertThat(error("EXEC sp_create_event_stream_group @group_name = 'a'\n@event_hub_name = 'b'"))
        .startsWith("Line 2, column 1: Expected \",\"");
  }

  @Test
  void survivesDeepNesting() {
    assertThat(error("BEGIN TRY ".repeat(100_000))).contains("at most 32 deep");
    assertThat(error("CREATE TASK t AS ".repeat(100_000))).contains("one of Tailrace's own");
    assertThat(pieces("SELECT " + "(".repeat(100_000))).hasSize(1);
  }

  @Test
  void splitsATasksBodyThatComesAlone() {
    assertThat(TaskText.statements("-- a\nSELECT 1; SELECT 2"))
        .isEqualTo(TaskText.statements("BEGIN SELECT 1; SELECT 2; END;"))
        .containsExactly("SELECT 1", "SELECT 2");
    assertThat(TaskText.condition(" a AND (b) -- c")).isEqualTo("a AND (b)");
    for (String body : List.of("", "BEGIN; SELECT 1; COMMIT", "SHOW TASKS")) {
      assertThatThrownBy(() -> TaskText.statements(body)).isInstanceOf(Failure.class);
    }
    for (String condition : List.of("", "true; SELECT 1", "true) OR (true")) {
      assertThatThrownBy(() -> TaskText.condition(condition)).isInstanceOf(Failure.class);
    }
  }

  @Test
  void tellsAPromptWhenToRun() {
    assertThat(List.of("SELECT 1; -- a\n", "SELECT 1\nGO\n", "DROP STREAM a b;\n"))
        .allMatch(Script::isComplete);
    assertThat(
            List.of(
                "SELECT 1\n",
                "SELECT ';\n",
                "SELECT (1;\n",
                "CREATE TASK t AS BEGIN SELECT 1;\n",
                "BEGIN TRY SELECT 1;\n",
                "DROP STREAM a b\n"))
        .noneMatch(Script::isComplete);
  }

  @Test
  void neverPassesOnASecretInTheTailOfAnotherStatement() {
    for (String head :
        List.of(
            "CREATE TABLE t (a int;\n",
            "SELECT a,\n",
            "IF NOT EXISTS (SELECT 1) ",
            "CREATE TASK t AS SELECT 1 ")) {
      for (String tail :
          List.of(
              "CREATE MASTER KEY ENCRYPTION BY PASSWORD = 'hush'",
              "alter database scoped credential c with identity = 'a', secret = 'hush'",
              "EXEC sys.sp_create_event_stream_group @event_hub_connection_string = 'hush'")) {
        assertThat(error(head + tail)).contains("before this").doesNotContain("hush");
      }
    }
  }

  @Test
  void refusesABodyInSnowflakeScripting() {
    for (String body :
        List.of(
            "DECLARE n int; BEGIN SELECT 1; END",
            "EXECUTE IMMEDIATE $$ SELECT 1 $$",
            "$$ SELECT 1 $$")) {
      assertThat(error("CREATE TASK t AS " + body))
          .startsWith("Line 1, column 18")
          .contains("DO $$");
    }
  }
}
