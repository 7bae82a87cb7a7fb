package dev.tailrace.statement;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.testing.Fuzzer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ParserFuzzTest {
  @Test
  void aScriptIsSplitOrRefused() {
    var scripts = new ArrayList<>(ParserTest.statementsOfPostgres());
    scripts.addAll(
        List.of(
            "CREATE OR REPLACE STREAM s ON TABLE shop.public.t APPEND_ONLY = TRUE COMMENT = 'c'",
            "CREATE TASK t SCHEDULE = '1 MINUTE' WHEN SYSTEM$STREAM_HAS_DATA('s') AND (true) AS BEGIN SELECT (1); END; ALTER TASK t RESUME",
            "BEGIN TRY BEGIN TRY SELECT 1; END TRY BEGIN CATCH PRINT 'a'; END CATCH END TRY BEGIN CATCH ROLLBACK; END CATCH\nGO\n",
            "EXEC sys.sp_drop_event_stream_group @stream_group_name = N'g'"));

    new Fuzzer(
            SyntaxError.class,
            bytes -> {
              String script = new String(bytes, UTF_8);
              var _ = Script.isComplete(script);
              for (var parser = new Parser(new Cursor(script)); parser.hasNext(); ) {
                parser.next();
              }
            })
        .run(scripts.toArray(String[]::new));
  }
}
