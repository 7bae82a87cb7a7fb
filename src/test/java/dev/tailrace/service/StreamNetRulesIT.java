package dev.tailrace.service;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What a window's changes come to, and which of them belong to one row.
class StreamNetRulesIT extends StreamScenario {
  private static final String APPEND_ONLY = "CREATE STREAM {added} ON TABLE {t} APPEND_ONLY = TRUE";

  /// Each rule has a row of its own, and the rows from 10 on exist at the offset.
  private record Rule(
      String name, int id, List<String> writes, List<String> standard, List<String> appendOnly) {}

  private static final String INSERT = "INSERT INTO {t} VALUES (#, 'a')";
  private static final String DELETE = "DELETE FROM {t} WHERE id = #";

  private static final List<Rule> RULES =
      List.of(
          new Rule("insert", 1, List.of(INSERT), List.of("INSERT|f|1|a"), List.of("INSERT|f|1|a")),
          new Rule(
              "insert, update",
              2,
              List.of(INSERT, set("'b'")),
              List.of("INSERT|f|2|b"),
              List.of("INSERT|f|2|a")),
          new Rule(
              "insert, delete", 3, List.of(INSERT, DELETE), List.of(), List.of("INSERT|f|3|a")),
          new Rule(
              "update",
              10,
              List.of(set("'b'")),
              List.of("DELETE|t|10|a", "INSERT|t|10|b"),
              List.of()),
          new Rule(
              "two updates",
              11,
              List.of(set("'b'"), set("'c'")),
              List.of("DELETE|t|11|a", "INSERT|t|11|c"),
              List.of()),
          new Rule(
              "update, delete",
              12,
              List.of(set("'b'"), DELETE),
              List.of("DELETE|f|12|a"),
              List.of()),
          new Rule("update to the same", 13, List.of(set("'a'")), List.of(), List.of()),
          new Rule("update and back", 14, List.of(set("'b'"), set("'a'")), List.of(), List.of()),
          new Rule(
              "delete, insert the same",
              15,
              List.of(DELETE, INSERT),
              List.of("DELETE|f|15|a", "INSERT|f|15|a"),
              List.of("INSERT|f|15|a")),
          new Rule(
              "update of the key",
              16,
              List.of("UPDATE {t} SET id = 116 WHERE id = #"),
              List.of("DELETE|t|16|a", "INSERT|t|116|a"),
              List.of()),
          new Rule(
              "update to null",
              17,
              List.of(set("NULL")),
              List.of("DELETE|t|17|a", "INSERT|t|17|NULL"),
              List.of()),
          new Rule("delete", 18, List.of(DELETE), List.of("DELETE|f|18|a"), List.of()),
          new Rule("no change", 19, List.of(), List.of(), List.of()));

  private static String set(String note) {
    return "UPDATE {t} SET note = " + note + " WHERE id = #";
  }

  @ParameterizedTest
  @ValueSource(strings = {KEYED, KEYLESS})
  void aWindowShowsEachRowsNetChange(String columns) {
    createStream(columns, "INSERT INTO {t} SELECT i, 'a' FROM generate_series(10, 19) i");
    sql(APPEND_ONLY);
    write(
        RULES.stream()
            .flatMap(rule -> rule.writes().stream().map(each -> each.replace("#", "" + rule.id())))
            .toArray(String[]::new));

    for (Rule rule : RULES) {
      String ofRule = " WHERE id % 100 = " + rule.id();
      assertThat(changes("{s}" + ofRule))
          .as(rule.name())
          .containsExactlyInAnyOrderElementsOf(rule.standard());
      assertThat(changes("{added}" + ofRule))
          .as(rule.name() + ", append-only")
          .isEqualTo(rule.appendOnly());
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {KEYED, KEYLESS})
  void aRowKeepsItsIdUntilItIsDeleted(String columns) {
    createStream(columns, "INSERT INTO {t} VALUES (1, 'old')");
    sql(APPEND_ONLY);
    write("INSERT INTO {t} VALUES (2, 'new')", "UPDATE {t} SET note = 'older' WHERE id = 1");
    String old = rowId("{s} WHERE id = 1");
    String born = rowId("{s} WHERE id = 2");
    assertThat(List.of(old, born))
        .doesNotHaveDuplicates()
        .allMatch(id -> id.matches("[0-9a-f]{40}"));
    assertThat(rowId("{added}")).isEqualTo(born);

    discard("{s}");
    write("UPDATE {t} SET id = id + 10");
    assertThat(rowId("{s} WHERE id IN (1, 11)")).isEqualTo(old);
    assertThat(rowId("{s} WHERE id IN (2, 12)")).isEqualTo(born);

    discard("{s}");
    write("DELETE FROM {t} WHERE id = 11; INSERT INTO {t} VALUES (11, 'older')");
    assertThat(rowId("{s} WHERE METADATA$ACTION = 'DELETE'")).isEqualTo(old);
    assertThat(rowId("{s} WHERE METADATA$ACTION = 'INSERT'")).isNotIn(old, born);
  }

  @Test
  void duplicatesAreRowsOfTheirOwn() {
    createStream(KEYLESS, "INSERT INTO {t} SELECT 1, NULL FROM generate_series(1, 4)");
    String one = " WHERE ctid = (SELECT ctid FROM {t} WHERE id = 1 AND note IS NULL LIMIT 1)";
    write(
        "DELETE FROM {t}" + one,
        "DELETE FROM {t}" + one,
        "UPDATE {t} SET note = 'b'" + one,
        "INSERT INTO {t} VALUES (2, 'a'), (2, 'a')");
    assertThat(changes("{s}"))
        .containsExactlyInAnyOrder(
            "DELETE|f|1|NULL",
            "DELETE|f|1|NULL",
            "DELETE|t|1|NULL",
            "INSERT|t|1|b",
            "INSERT|f|2|a",
            "INSERT|f|2|a");
    assertThat(sql("SELECT count(DISTINCT METADATA$ROW_ID) FROM {s}")).containsExactly("5");
    List<String> twins = sql("SELECT METADATA$ROW_ID FROM {s} WHERE id = 2");

    discard("{s}");
    write("DELETE FROM {t} WHERE id = 2");
    assertThat(sql("SELECT METADATA$ROW_ID FROM {s}")).containsExactlyInAnyOrderElementsOf(twins);
  }

  @ParameterizedTest
  @ValueSource(strings = {KEYED, KEYLESS})
  void aTruncateDeletesTheRowsThatWereThereAtTheOffset(String columns) {
    createStream(columns, "INSERT INTO {t} VALUES (1, 'a'), (2, 'a')");
    sql(APPEND_ONLY);
    write(
        "UPDATE {t} SET note = 'b' WHERE id = 2",
        "INSERT INTO {t} VALUES (3, 'a')",
        "TRUNCATE {t}; INSERT INTO {t} VALUES (1, 'a')",
        "BEGIN; TRUNCATE {t}; ROLLBACK");

    assertThat(changes("{s}"))
        .containsExactlyInAnyOrder("DELETE|f|1|a", "DELETE|f|2|a", "INSERT|f|1|a");
    assertThat(changes("{added}")).containsExactlyInAnyOrder("INSERT|f|3|a", "INSERT|f|1|a");
  }

  @Test
  void aTruncateOfOnePartitionOrOfAllDeletesEachRowOnce() {
    write(
        """
        CREATE TABLE {t} (id int PRIMARY KEY, note text) PARTITION BY RANGE (id);
        CREATE TABLE {low} PARTITION OF {t} FOR VALUES FROM (0) TO (10);
        CREATE TABLE {high} (note text, id int NOT NULL);
        ALTER TABLE {t} ATTACH PARTITION {high} FOR VALUES FROM (10) TO (20);
        CREATE TABLE {out} (id int);
        INSERT INTO {t} VALUES (1, 'a'), (11, 'b')
        """);
    sql("CREATE STREAM {s} ON TABLE {t}");

    write("TRUNCATE {high}", "INSERT INTO {t} VALUES (12, 'c')");
    assertThat(changes("{s}")).containsExactlyInAnyOrder("DELETE|f|11|b", "INSERT|f|12|c");

    discard("{s}");
    write("TRUNCATE {t}");
    assertThat(changes("{s}")).containsExactlyInAnyOrder("DELETE|f|1|a", "DELETE|f|12|c");
  }

  /// The one row id that these rows have.
  private String rowId(String rows) {
    List<String> ids = sql("SELECT DISTINCT METADATA$ROW_ID FROM " + rows);
    assertThat(ids).hasSize(1);
    return ids.getFirst();
  }
}
