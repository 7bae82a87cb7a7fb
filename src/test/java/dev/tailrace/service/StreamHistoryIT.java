package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Where a stream starts, what it tells of its offset, and how long its changes are kept.
class StreamHistoryIT extends StreamScenario {
  private static final String TIMESTAMP = "to_timestamp(SYSTEM$STREAM_GET_TABLE_TIMESTAMP('%s'))";

  @ParameterizedTest
  @ValueSource(strings = {KEYED, KEYLESS})
  void initialRowsComeAloneAndLaterChangesAfterThem(String columns) {
    write(
        "CREATE TABLE {t} (" + columns + "); CREATE TABLE {out} (id int)",
        "INSERT INTO {t} VALUES (1, 'a'), (2, 'a')");
    sql("CREATE STREAM {s} ON TABLE {t} SHOW_INITIAL_ROWS = TRUE");
    assertThat(sql("SELECT SYSTEM$STREAM_HAS_DATA('{s}')")).containsExactly("t");
    write(
        "UPDATE {t} SET note = 'b' WHERE id = 1",
        "DELETE FROM {t} WHERE id = 2",
        "INSERT INTO {t} VALUES (3, 'a')");
    String rowIds = "SELECT DISTINCT id, METADATA$ROW_ID FROM {s} WHERE id < 3 ORDER BY id";

    assertThat(changes("{s}")).containsExactlyInAnyOrder("INSERT|f|1|a", "INSERT|f|2|a");
    List<String> initialIds = sql(rowIds);

    discard("{s}");
    assertThat(changes("{s}"))
        .containsExactlyInAnyOrder("DELETE|t|1|a", "INSERT|t|1|b", "DELETE|f|2|a", "INSERT|f|3|a");
    assertThat(sql(rowIds)).isEqualTo(initialIds);
  }

  @Test
  void aStreamStartsAtOrBeforeACommitOrWhereAnotherIs() {
    createStream(KEYED);
    sql("CREATE STREAM {mark} ON TABLE {t}");
    write("INSERT INTO {t} VALUES (1)", "INSERT INTO {t} VALUES (2)");
    discard("{mark}");
    String commit =
        "'" + sql("SELECT " + TIMESTAMP.formatted("{mark}")).getFirst() + "'::timestamptz";
    write("INSERT INTO {t} VALUES (3)");

    sql(
        """
        CREATE STREAM {at} ON TABLE {t} AT (TIMESTAMP => %1$s);
        CREATE STREAM {before} ON TABLE {t} BEFORE (TIMESTAMP => %1$s);
        CREATE STREAM {twin} ON TABLE {t} AT (STREAM => '{s}');
        CREATE STREAM {now} ON TABLE {t} AT (OFFSET => 0)
        """
            .formatted(commit));
    assertThat(ids("{at}")).containsExactly(3);
    assertThat(ids("{before}")).containsExactly(2, 3);
    assertThat(ids("{now}")).isEmpty();
    assertThat(ids("{twin}")).containsExactly(1, 2, 3);
    discard("{twin}");
    assertThat(ids("{s}")).containsExactly(1, 2, 3);
  }

  @Test
  void aPointBeforeTheTablesOldestStreamIsRefused() {
    createStream(KEYED);
    assertThat(error("CREATE STREAM {early} ON TABLE {t} AT (OFFSET => -3600)"))
        .doesNotContain("syntax");
    assertThat(text("SELECT to_regclass('{early}')")).isNull();
    assertThat(error("SELECT * FROM tailrace.changes(NULL::{s}, at => now() - interval '1 hour')"))
        .doesNotContain("does not exist");
  }

  @Test
  void theChangesFunctionReadsAnyStretchAndConsumesNothing() {
    createStream(KEYED);
    write("INSERT INTO {t} VALUES (1, 'a')");
    String from = "at => " + now();
    write("UPDATE {t} SET note = 'b'", "INSERT INTO {t} VALUES (2, 'a')");
    String to = "\"end\" => " + now();
    write("DELETE FROM {t} WHERE id = 2");
    String call = "tailrace.changes(NULL::{s}, %s)";

    assertThat(changes("tailrace.changes(NULL::{s})")).containsExactly("INSERT|f|1|b");
    assertThat(changes(call.formatted(from)))
        .containsExactlyInAnyOrder("DELETE|t|1|a", "INSERT|t|1|b");
    assertThat(changes(call.formatted(from + ", " + to)))
        .containsExactlyInAnyOrder("DELETE|t|1|a", "INSERT|t|1|b", "INSERT|f|2|a");
    assertThat(changes(call.formatted(from + ", information => 'append_only'")))
        .containsExactly("INSERT|f|2|a");

    sql("INSERT INTO {out} SELECT id FROM tailrace.changes(NULL::{s})");
    assertThat(ids("{s}")).containsExactly(1);
  }

  @Test
  void aStreamHasDataUntilConsumedAndItsTimestampIsThenTheLastCommits() {
    createStream(KEYED);
    String hasData = "SELECT SYSTEM$STREAM_HAS_DATA(upper('{s}')), tailrace.stream_has_data('{s}')";
    String timestamp = "SELECT " + TIMESTAMP.formatted("{s}");
    assertThat(sql(hasData)).containsExactly("f|f");

    String before = now();
    write("INSERT INTO {t} VALUES (1)");
    String after = now();
    assertThat(sql(hasData)).containsExactly("t|t");
    assertThat(sql(timestamp + " < " + before)).containsExactly("t");

    discard("{s}");
    assertThat(sql(hasData)).containsExactly("f|f");
    assertThat(sql(timestamp + " BETWEEN " + before + " AND " + after)).containsExactly("t");
    assertThat(sql("SELECT SYSTEM$STREAM_GET_TABLE_TIMESTAMP('{s}')").getFirst())
        .as("nanoseconds")
        .matches("\\d{19}");
  }

  @Test
  void onlyAStreamThatLeavesChangesWaitingGoesStale() throws SQLException {
    createStream(KEYED);
    sql(
        """
        CREATE TABLE {quiet} (id int);
        CREATE STREAM {idle} ON TABLE {quiet} STALE_AFTER = '1 second';
        CREATE STREAM {left} ON TABLE {t} STALE_AFTER = '1 second'
        """);
    write("INSERT INTO {t} VALUES (1)");

    awaitStale("{left}");
    assertThat(error("INSERT INTO {out} SELECT id FROM {left}")).contains("stale");
    try (var client = client()) {
      assertThat(client.refusal("SELECT * FROM {left}").getMessage()).contains("stale");
    }
    assertThat(isStale("{idle}")).isFalse();
    assertThat(ids("{s}")).containsExactly(1);

    sql("CREATE OR REPLACE STREAM {left} ON TABLE {t}");
    write("INSERT INTO {t} VALUES (2)");
    assertThat(ids("{left}")).containsExactly(2);
  }

  /// The other tests leave far fewer than a thousand changes.
  @Test
  void changesArePrunedOnceEveryStreamHasPassedThem() {
    createStream(KEYLESS);
    sql("CREATE STREAM {slow} ON TABLE {t}");
    String thousand = "INSERT INTO {t} SELECT generate_series(1, 1000)";
    String kept = "SELECT count(*) FROM tailrace.changes_log";
    write(thousand);
    discard("{slow}");
    write(thousand);
    assertThat(ids("{s}")).hasSize(2000);
    assertThat(db.number(kept)).isGreaterThanOrEqualTo(2000);

    discard("{s}");
    service.awaitUntil("the first thousand to go", () -> db.number(kept) < 2000);
    assertThat(ids("{slow}")).hasSize(1000);

    discard("{slow}");
    service.awaitUntil("the second thousand to go", () -> db.number(kept) < 1000);
  }

  private String now() {
    return "'" + text("SELECT clock_timestamp()") + "'::timestamptz";
  }
}
