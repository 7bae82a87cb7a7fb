package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What becomes of a stream when its table changes, and of the table when it has a stream.
class StreamTablesIT extends StreamScenario {
  @Override
  String prepare() {
    db.execute(ServiceScenario.ORDERS);
    return ServiceScenario.toStdout("public.orders");
  }

  @ParameterizedTest
  @ValueSource(strings = {KEYED, KEYLESS})
  void earlierChangesShowAnAddedColumnAsTheTableDoes(String columns) {
    createStream(columns, "INSERT INTO {t} VALUES (1, 'a'), (2, 'a')");
    write(
        "INSERT INTO {t} VALUES (3, 'a'), (4, 'a')",
        "UPDATE {t} SET note = 'b' WHERE id = 2",
        "ALTER TABLE {t} ADD COLUMN bare text, ADD COLUMN filled int DEFAULT 7",
        "UPDATE {t} SET bare = 'x', filled = 8 WHERE id = 1",
        "UPDATE {t} SET note = 'a' WHERE id = 2",
        "DELETE FROM {t} WHERE id = 4");

    assertThat(changes("{s}", "id, bare, filled"))
        .containsExactlyInAnyOrder("DELETE|t|1|NULL|7", "INSERT|t|1|x|8", "INSERT|f|3|NULL|7");
  }

  @Test
  void aStreamFollowsItsColumnsAndKeepsItsGrantsAndViews() throws SQLException {
    createStream(KEYED + ", spare text, amount int");
    write(
        "GRANT SELECT ON {s} TO pg_monitor",
        "CREATE VIEW {over} AS SELECT id FROM {s}",
        "INSERT INTO {t} VALUES (1, 'a', 'x', 5)");

    write("ALTER TABLE {t} RENAME note TO remark", "INSERT INTO {t} VALUES (2, 'b', 'x', 6)");
    assertThat(sql("SELECT remark FROM {s} ORDER BY id")).containsExactly("a", "b");

    write("ALTER TABLE {t} DROP COLUMN spare", "INSERT INTO {t} VALUES (3, 'c', 7)");
    assertThat(sql("SELECT amount FROM {s} ORDER BY id")).containsExactly("5", "6", "7");
    assertThat(error("SELECT spare FROM {s}")).contains("spare");

    write(
        "ALTER TABLE {t} ALTER amount TYPE bigint", "INSERT INTO {t} VALUES (4, 'd', 5000000000)");
    assertThat(sql("SELECT amount, pg_typeof(amount) FROM {s} WHERE id IN (1, 4) ORDER BY id"))
        .containsExactly("5|bigint", "5000000000|bigint");

    write("ALTER TABLE {t} ADD COLUMN extra int", "INSERT INTO {t} VALUES (5, 'e', 0, 9)");
    assertThat(sql("SELECT extra FROM {s} WHERE id > 3 ORDER BY id")).containsExactly("NULL", "9");

    assertThat(ids("{over}")).containsExactly(1, 2, 3, 4, 5);
    try (var client = client()) {
      client.run("SET SESSION AUTHORIZATION pg_monitor");
      assertThat(client.ids("{s}")).containsExactly(1, 2, 3, 4, 5);
    }
  }

  @Test
  void aLongReaderDuringAddColumnDelaysTheStreamButNoGroup() throws SQLException {
    sql("CREATE STREAM {s} ON TABLE orders");
    try (var reader = client()) {
      assertThat(reader.ids("{s}")).isEmpty();
      write("SET lock_timeout = '20s'", "ALTER TABLE orders ADD COLUMN extra int");
      for (int id = 1; id <= 3; id++) {
        write("INSERT INTO orders VALUES (" + id + ", 'a', 7)");
        ServiceScenario.events(service, id);
      }
      assertThat(text("SELECT count(*) FROM {s}")).isEqualTo("0");
    }
    service.awaitUntil(
        "the stream to catch up", () -> text("SELECT count(*) FROM {s}").equals("3"));
    assertThat(sql("SELECT id, extra FROM {s} ORDER BY id")).containsExactly("1|7", "2|7", "3|7");
  }

  @Test
  void aStreamStaysWithItsTableThroughARename() {
    createStream(KEYED, "INSERT INTO {t} VALUES (1, 'a')");
    write(
        "ALTER TABLE {t} RENAME TO {moved}",
        "CREATE TABLE {t} (" + KEYED + "); INSERT INTO {t} VALUES (9, 'other')",
        "TRUNCATE {moved}",
        "INSERT INTO {moved} VALUES (2, 'a')");
    assertThat(changes("{s}")).containsExactlyInAnyOrder("DELETE|f|1|a", "INSERT|f|2|a");
  }

  @Test
  void aStreamGoesStaleWhenRowsLeaveWithNoTraceInTheLog() {
    createStream(KEYED, "INSERT INTO {t} VALUES (1)");
    write(
        """
        CREATE TABLE {whole} (id int PRIMARY KEY) PARTITION BY RANGE (id);
        CREATE TABLE {part} PARTITION OF {whole} FOR VALUES FROM (0) TO (10);
        INSERT INTO {whole} VALUES (1)
        """);
    sql("CREATE STREAM {parted} ON TABLE {whole}");

    write(
        "DROP TABLE {t}; CREATE TABLE {t} (" + KEYED + ")",
        "ALTER TABLE {whole} DETACH PARTITION {part}");
    awaitStale("{s}");
    awaitStale("{parted}");
  }

  @Test
  void droppingTheLastStreamLeavesTheTableAsItWas() {
    createStream(KEYED);
    sql("CREATE STREAM {other} ON TABLE {t}");
    String setUp =
        """
        SELECT concat(relreplident, ' ', (SELECT count(*) FROM pg_trigger WHERE tgrelid = c.oid))
        FROM pg_class c WHERE oid = '{t}'::regclass
        """;
    sql("DROP STREAM {other}");
    assertThat(text(setUp)).isEqualTo("f 1");
    write("INSERT INTO {t} VALUES (1)");
    assertThat(ids("{s}")).containsExactly(1);

    sql("DROP STREAM {s}; DROP STREAM IF EXISTS {s}");
    service.awaitUntil("the table's old set-up", () -> text(setUp).equals("d 0"));
    assertThat(text("SELECT to_regclass('{s}')")).isNull();
  }

  @Test
  void aTableWithRowLevelSecurityIsRefusedAndLeftAlone() {
    write("CREATE TABLE {t} (" + KEYED + "); ALTER TABLE {t} ENABLE ROW LEVEL SECURITY");
    assertThat(error("CREATE STREAM {s} ON TABLE {t}")).containsIgnoringCase("row-level security");
    assertThat(text("SELECT to_regclass('{s}')")).isNull();
    assertThat(text("SELECT relreplident FROM pg_class WHERE oid = '{t}'::regclass"))
        .isEqualTo("d");
  }

  @Test
  void quotedAndHostileNamesStayNames() {
    String schema = "\"Odd. Schema\"";
    String table = schema + ".\"T\"\"; DROP TABLE bystander; --\"";
    String stream = schema + ".\"S'); DROP TABLE bystander; $$ %s \\ é\"";
    String column = "\"C\"\", 'x' $1 %I\"";
    write(
        "CREATE TABLE bystander (); CREATE TABLE {out} (id int); CREATE SCHEMA " + schema,
        "CREATE TABLE " + table + " (id int, " + column + " text, \"select\" int)",
        "INSERT INTO " + table + " VALUES (1, 'a', 2)");
    sql("CREATE STREAM " + stream + " ON TABLE " + table + " COMMENT = 'it''s; --'");

    write(
        "TRUNCATE " + table,
        "ALTER TABLE " + table + " ADD \"N'\"\"\" text DEFAULT 'd''e'",
        "INSERT INTO " + table + " VALUES (2, 'b', 3)");
    assertThat(changes(stream, column + ", \"select\""))
        .containsExactlyInAnyOrder("DELETE|f|a|2", "INSERT|f|b|3");
    assertThat(sql("SELECT \"N'\"\"\" FROM " + stream + " WHERE id = 2")).containsExactly("d'e");
    assertThat(
            sql("SELECT name, comment FROM tailrace.stream_list WHERE schema_name = 'Odd. Schema'"))
        .containsExactly("S'); DROP TABLE bystander; $$ %s \\ é|it's; --");
    discard(stream);
    assertThat(ids(stream)).isEmpty();
    sql("DROP STREAM " + stream);
    assertThat(text("SELECT to_regclass('bystander')")).isNotNull();
  }
}
