package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.tailrace.testing.Machine;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// When a stream's offset moves, and how far. The tests share the stream, and each starts with the
/// rows 1 and 2 in it.
class StreamConsumingIT extends StreamScenario {
  @Override
  String named(String sql) {
    return sql.replaceAll("\\{(\\w+)}", "the_$1");
  }

  @BeforeEach
  void startWithTwoChanges() {
    write(
        "CREATE TABLE IF NOT EXISTS {t} (" + KEYED + "); CREATE TABLE IF NOT EXISTS {out} (id int)",
        "DELETE FROM {t}; DELETE FROM {out}");
    sql("CREATE STREAM IF NOT EXISTS {s} ON TABLE {t}");
    discard("{s}");
    write("INSERT INTO {t} VALUES (1), (2)");
    assertThat(ids("{s}")).containsExactly(1, 2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        COPY,
        COPY + " WHERE id = 1",
        COPY + " WHERE false",
        "BEGIN; " + COPY + "; COMMIT",
        "BEGIN; SELECT * FROM {s}; " + COPY + " WHERE false; COMMIT",
        "BEGIN; SAVEPOINT a; " + COPY + "; RELEASE a; COMMIT",
        "BEGIN; SAVEPOINT a; " + COPY + "; ROLLBACK TO a; " + COPY + "; COMMIT",
        "UPDATE {out} o SET id = 0 FROM {s} s WHERE s.id = o.id",
        "DELETE FROM {out} WHERE id IN (SELECT id FROM {s})",
        "WITH added AS (" + COPY + " RETURNING id) SELECT count(*) FROM added",
        "CREATE TABLE copied AS SELECT * FROM {s}",
        """
        CREATE FUNCTION waiting() RETURNS bigint LANGUAGE plpgsql
          AS $$ BEGIN RETURN (SELECT count(*) FROM {s}); END $$;
        INSERT INTO {out} VALUES (waiting())
        """
      })
  void aCommittedWriteThatReadsTheStreamConsumesAllOfIt(String script) {
    sql(script);
    write("INSERT INTO {t} VALUES (3)");
    assertThat(ids("{s}")).containsExactly(3);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM {s}",
        "BEGIN; SELECT * FROM {s}; COMMIT",
        "BEGIN; SELECT * FROM {s}; INSERT INTO {out} VALUES (9); COMMIT",
        "CREATE VIEW over_stream AS SELECT id FROM {s}; SELECT * FROM over_stream; DROP VIEW over_stream",
        "BEGIN; " + COPY + "; ROLLBACK",
        "BEGIN; SAVEPOINT a; " + COPY + "; ROLLBACK TO a; INSERT INTO {out} VALUES (9); COMMIT"
      })
  void readingOrRollingBackLeavesTheOffset(String script) {
    sql(script);
    assertThat(ids("{s}")).containsExactly(1, 2);
  }

  @Test
  void aFailedStatementLeavesTheOffsetThoughItsTransactionCommits() throws SQLException {
    String failing = "INSERT INTO {out} SELECT 1 / (id - 2) FROM {s}";
    assertThat(error(failing)).contains("division by zero");
    try (var client = client()) {
      client.run(
          "DO $$ BEGIN PERFORM tailrace.consume('{s}'); "
              + failing
              + "; EXCEPTION WHEN division_by_zero THEN INSERT INTO {out} VALUES (9); END $$");
      client.commit();
    }
    assertThat(ids("{out}")).containsExactly(9);
    assertThat(ids("{s}")).containsExactly(1, 2);
  }

  @Test
  void everyStatementOfATransactionSeesTheSameRowsAndNoneOfItsOwnWrites() {
    sql("BEGIN; " + COPY + "; INSERT INTO {t} VALUES (3); " + COPY + "; COMMIT");
    assertThat(ids("{out}")).containsExactly(1, 1, 2, 2);
    assertThat(ids("{s}")).containsExactly(3);
  }

  @Test
  void consumingAnEmptyStreamPutsOffItsStaleness() {
    String staleAfter =
        "(SELECT stale_after FROM tailrace.stream_list WHERE relation = '{s}'::regclass)";
    discard("{s}");
    String before = text("SELECT " + staleAfter);
    discard("{s}");
    assertThat(sql("SELECT " + staleAfter + " > '" + before + "'")).containsExactly("t");
  }

  @Test
  void anotherClientSeesChangesSoonAndConsumesOnlyByAsking() throws SQLException {
    write("INSERT INTO {t} VALUES (3)");
    service.awaitUntil("the change", () -> text("SELECT count(*) FROM {s}").equals("3"));
    try (var client = client()) {
      client.run(COPY);
      client.commit();
      client.consume("{s}");
      client.rollback();
    }
    assertThat(ids("{s}")).containsExactly(1, 2, 3);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void consumeMovesTheOffsetToTheEndOfTheWindowThatWasRead(boolean beforeTheRead)
      throws SQLException {
    try (var client = client()) {
      if (beforeTheRead) {
        client.consume("{s}");
      }
      assertThat(client.ids("{s}")).containsExactly(1, 2);
      write("INSERT INTO {t} VALUES (3)");
      assertThat(ids("{s}")).containsExactly(1, 2, 3);
      if (!beforeTheRead) {
        client.consume("{s}");
      }
      assertThat(client.ids("{s}")).containsExactly(1, 2);
      client.commit();
      assertThat(client.ids("{s}")).containsExactly(3);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aSecondConsumerWaitsAndGetsWhatTheFirstLeft(boolean firstCommits) throws Exception {
    try (var threads = Executors.newSingleThreadExecutor();
        var second = client();
        var first = client()) {
      first.consume("{s}");
      assertThat(first.ids("{s}")).containsExactly(1, 2);
      write("INSERT INTO {t} VALUES (3)");
      assertThat(ids("{s}")).containsExactly(1, 2, 3);
      int process = second.numbers("SELECT pg_backend_pid()").getFirst();
      var got =
          threads.submit(() -> {
            second.consume("{s}");
            return second.ids("{s}");
          });
      service.awaitUntil(
          "the second to wait",
          () -> db.number("SELECT cardinality(pg_blocking_pids(" + process + "))") > 0);

      if (firstCommits) {
        first.commit();
      } else {
        first.rollback();
      }
      assertThat(got.get()).isEqualTo(firstCommits ? List.of(3) : List.of(1, 2, 3));
      second.commit();
    }
    assertThat(ids("{s}")).isEmpty();
  }

  @Test
  void aWindowThatAnotherConsumedMeanwhileCannotBeConsumedAgain() throws SQLException {
    try (var late = client()) {
      late.run(COPY);
      sql(COPY);
      assertThat(late.refusal("SELECT tailrace.consume('{s}')").getSQLState()).isEqualTo("40001");
    }
    assertThat(ids("{out}")).containsExactly(1, 2);
  }

  @Test
  void replacingAStreamResetsItsOffsetUnlessItIsAtItself() {
    sql("CREATE OR REPLACE STREAM {s} ON TABLE {t} AT (STREAM => '{s}')");
    assertThat(ids("{s}")).containsExactly(1, 2);
    sql("CREATE OR REPLACE STREAM {s} ON TABLE {t}");
    write("INSERT INTO {t} VALUES (3)");
    assertThat(ids("{s}")).containsExactly(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"A voucher list", "A type 2 dimension", "One stream, two tables"})
  void theManualsExampleGivesWhatItShows(String heading) {
    var example =
        Pattern.compile(
                "### " + heading + "\n.*?```sql\n(.*?)```\\s*```text\n(.*?)```", Pattern.DOTALL)
            .matcher(Machine.read(Path.of("docs/streams.md")));
    assertThat(example.find()).isTrue();
    if (example.group(1).contains("MERGE")) {
      assumeThat(db.number("SHOW server_version_num")).isGreaterThanOrEqualTo(150_000);
    }
    assertThat(sql(example.group(1)))
        .isEqualTo(example.group(2).replaceAll(" *\\| *", "|").lines().skip(1).toList());
  }
}
