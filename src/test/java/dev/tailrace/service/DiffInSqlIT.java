package dev.tailrace.service;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// `tailrace.diff`, from any client and from a task.
class DiffInSqlIT extends StreamScenario {
  private static final String DIFF = "tailrace.diff(NULL::{old}, NULL::{new}%s)";

  /// Each type's values. Those in one list mean the same, and no two lists do.
  private static final Map<String, List<List<String>>> VALUES =
      new TreeMap<>(
          Map.ofEntries(
              kind("numeric", "1.0~1.00", "1.01", "NaN"),
              kind("numeric[]", "{1.0}~{1.000}", "[0:0]={1}", "{NULL}", "{}"),
              kind("float8", "0~-0", "NaN", "0.3", "0.30000000000000004", "Infinity"),
              kind("text", "", "NULL", "a", "A", "a ", "a|b", "😀"),
              kind("text COLLATE caseless", "a", "A"),
              kind("citext", "a", "A"),
              kind(
                  "json",
                  "{\"a\":1,\"b\":[2.0]}~{ \"b\": [2], \"a\": 1 }",
                  "null",
                  "\"\\u0000\"",
                  "[1,2]",
                  "[2,1]"),
              kind("json[]", "{\"[1]\"}~{\"[ 1 ]\"}", "{1}"),
              kind("document", "[1]~[ 1 ]", "{}"),
              kind("point", "(0.3,1)", "(0.30000000000000004,1)"),
              kind("box", "(2,2),(0,0)", "(4,1),(0,0)"),
              kind("xml", "<a/>", "<b/>"),
              kind("interval", "1 day", "24 hours"),
              kind(
                  "timestamptz",
                  "2024-01-01 01:00+01~2024-01-01 00:00Z",
                  "2024-01-01 00:00:00.000001Z"),
              kind("pair", "(,)", "(1,)", "(,1)")));

  @Override
  String prepare() {
    db.execute(
        "CREATE EXTENSION citext",
        "CREATE DOMAIN document AS json",
        "CREATE TYPE pair AS (a int, b int)",
        "CREATE COLLATION caseless (provider = icu, locale = '@colStrength=secondary', deterministic = false)",
        "ALTER DATABASE " + db.name() + " SET extra_float_digits = 0");
    return "";
  }

  @Test
  void findsWhatThreeJoinsWouldInOneLine() {
    tables(
        "product_id int PRIMARY KEY, product_name varchar(100), price decimal(10, 2), updated_at date",
        "(1, 'Laptop', 800, '2023-01-01'), (2, 'Smartphone', 600, '2023-01-01'), (3, 'T-Shirt', 20, '2023-01-01')",
        "(1, 'Laptop', 850, '2023-02-01'), (2, 'Smartphone', 600, '2023-02-01'), (4, 'Shoes', 50, '2023-02-01')");
    assertThat(diff("change_type, (latest).*", ", ignore => ARRAY['Updated_At']"))
        .containsExactlyInAnyOrder(
            "INSERT|4|Shoes|50.00|2023-02-01",
            "UPDATE|1|Laptop|850.00|2023-02-01",
            "DELETE|3|T-Shirt|20.00|2023-01-01");
    assertThat(
            diff(
                "(old).price, (new).price, changed",
                ", condition => 'product_id <> 2 -- not the phone'"))
        .containsExactlyInAnyOrder(
            "NULL|50.00|NULL", "800.00|850.00|{price,updated_at}", "20.00|NULL|NULL");
  }

  @Test
  void comparesEveryPairOfValuesExactly() {
    VALUES.forEach((type, meanings) -> {
      var rows = new ArrayList<>(List.of("(-1, NULL)"));
      for (int meaning = 0; meaning < meanings.size(); meaning++) {
        for (String value : meanings.get(meaning)) {
          rows.add("(%d, '%s')".formatted(meaning, value));
        }
      }
      db.execute(
          """
          DROP TABLE IF EXISTS sample, firsts, seconds;
          CREATE TABLE sample (meaning int, value %s, id serial);
          INSERT INTO sample VALUES %s;
          CREATE TABLE firsts AS SELECT a.id AS a, b.id AS b, a.meaning <> b.meaning AS differs, a.value FROM sample a, sample b;
          CREATE TABLE seconds AS SELECT b.value, a.id AS a, b.id AS b, a.meaning <> b.meaning AS differs FROM sample a, sample b
          """
              .formatted(type, String.join(", ", rows)));
      List<String> expected = db.texts("SELECT (a, b) FROM firsts WHERE differs ORDER BY 1");
      String found =
          "SELECT ((new).a, (new).b) FROM tailrace.diff(NULL::firsts, NULL::seconds, '%s') WHERE change_type = '%s' ORDER BY 1";
      assertThat(sql(found.formatted("{a, b}", "UPDATE"))).as(type).isEqualTo(expected);
      assertThat(sql(found.formatted("{ }", "INSERT")))
          .as(type + " with no key")
          .isEqualTo(expected);
    });
  }

  @Test
  void keysAreExactToo() {
    tables("id text COLLATE caseless PRIMARY KEY, note text", "('a', 'x')", "('A', 'x')");
    assertThat(diff("change_type, (latest).id", ""))
        .containsExactlyInAnyOrder("DELETE|a", "INSERT|A");
  }

  @Test
  void aToleranceSparesNumbersButNotKeysOrNulls() {
    tables(
        "id numeric PRIMARY KEY, x float8",
        "(1, 1), (2, 1), (3, 1), (4, 'NaN'), (5, 'NaN'), (6, 0)",
        "(1, 1.1), (2, 1.11), (3, NULL), (4, 'NaN'), (5, 1), (6.01, 0)");
    assertThat(diff("(latest).id", ", tolerance => 0.1"))
        .containsExactlyInAnyOrder("2", "3", "5", "6", "6.01");
    assertThat(refusal(", tolerance => -1")).contains("from 0 up");
    assertThat(refusal(", '{}', tolerance => 1")).contains("needs a key");
  }

  @Test
  void matchesColumnsByNameWhateverTheirPlaceWidthOrSpelling() {
    write(
        """
        CREATE TABLE {old} (gone int, id bigint PRIMARY KEY, "it's %s" varchar(9), found real, extra int);
        ALTER TABLE {old} DROP gone;
        INSERT INTO {old} VALUES (1, 'a', 0.1, 1), (2, 'abc', 1, 1), (5000000000, 'too long', 2, 1);
        CREATE VIEW {new} AS SELECT 0.10 AS found, 'a'::varchar(3) AS "it's %s", 1 AS id
        """);
    assertThat(refusal("")).contains("column extra is integer", "missing in");
    assertThat(diff("(old).id, (latest).*", ", ignore => ARRAY['extra']"))
        .containsExactlyInAnyOrder("2|1|abc|2", "5000000000|2|NULL|NULL");
    write("ALTER TABLE {old} ALTER found TYPE text");
    assertThat(refusal(", ignore => ARRAY['extra']"))
        .contains("column found is text", "numeric in");
  }

  @Test
  void refusesKeysThatDoNotTellRowsApart() {
    tables(
        "id int PRIMARY KEY, code text UNIQUE, note text",
        "(1, 'a', 'same'), (2, NULL, 'same')",
        "(1, 'a', 'same')");
    assertThat(refusal(", ARRAY['note']"))
        .contains(named("{old} has more than one row with the key (note) = (same)"));
    assertThat(refusal(", ARRAY['code']")).contains("null in its key (code), in the row (2,,same)");
    assertThat(diff("change_type", ", ARRAY['code'], condition => 'id = 1'")).isEmpty();
    assertThat(refusal(", ARRAY['nope']")).contains("'nope'", "{id,code,note}");
    assertThat(refusal(", ignore => ARRAY['id']")).contains("ignored");
    assertThat(error("SELECT * FROM tailrace.diff(NULL::{old}, 1)")).contains("tables or views");
    write("CREATE TABLE {heir} () INHERITS ({new}); INSERT INTO {heir} VALUES (1, 'a', 'same')");
    assertThat(refusal("")).contains(named("{new} has more than one row with the key (id) = (1)"));
  }

  @Test
  void runsForAnyRoleWithThatRolesRights() {
    tables(KEYED, "(1, 'a')", "(1, 'b')");
    String clerk = db.name() + "_clerk";
    write("CREATE ROLE " + clerk, "GRANT SELECT ON {old} TO " + clerk);
    String query = "SET ROLE " + clerk + "; SELECT change_type FROM " + DIFF.formatted("");
    assertThat(error(query)).contains(named("permission denied for table {new}"));
    write("GRANT SELECT ON {new} TO " + clerk);
    assertThat(sql(query)).containsExactly("UPDATE");
  }

  @Test
  void aTaskKeepsAHistory() {
    tables(KEYED, "(1, 'a'), (2, 'b')", "(1, NULL), (3, 'c')");
    sql(
        "CREATE TABLE {history} (change_type text, id int, note text); CREATE TASK {keep} AS INSERT INTO {history} SELECT change_type, (latest).* FROM "
            + DIFF.formatted(""));
    service.api().ok(named("POST tasks/{keep}/execute"), "{'await': true}");
    assertThat(sql("SELECT * FROM {history} ORDER BY id"))
        .containsExactly("UPDATE|1|NULL", "DELETE|2|b", "INSERT|3|c");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void applyingTheResultToTheOldTableGivesTheNew(boolean keyed) {
    var random = new Random(6);
    for (int round = 0; round < 15; round++) {
      takeNewNames();
      var pool = new ArrayList<>(VALUES.keySet());
      Collections.shuffle(pool, random);
      List<String> types = pool.subList(0, 2);
      tables(
          "id int%s, a %s, b %s".formatted(keyed ? " PRIMARY KEY" : "", types.get(0), types.get(1)),
          rows(random, types, keyed),
          rows(random, types, keyed));
      write(
          """
          SET extra_float_digits = 3;
          DO $$ DECLARE d record; BEGIN
            FOR d IN SELECT * FROM %s LOOP
              DELETE FROM {old} WHERE ctid = (SELECT min(ctid) FROM {old} o WHERE o::text = d.old::text);
              INSERT INTO {old} SELECT (d.new).* WHERE d.change_type <> 'DELETE';
            END LOOP;
          END $$\
          """
              .formatted(DIFF.formatted("")));
      String all = "SET extra_float_digits = 3; SELECT t::text FROM %s t";
      assertThat(sql(all.formatted("{old}")))
          .as("round %d: %s", round, types)
          .containsExactlyInAnyOrderElementsOf(sql(all.formatted("{new}")));
    }
  }

  private static String rows(Random random, List<String> types, boolean keyed) {
    return IntStream.range(0, 60)
        .filter(id -> id == 0 || random.nextInt(4) > 0)
        .mapToObj(id ->
            types.stream()
                .map(type -> {
                  List<List<String>> meanings = requireNonNull(VALUES.get(type));
                  int choice = random.nextInt(meanings.size() + 1);
                  return choice == meanings.size()
                      ? "NULL"
                      : "'" + meanings.get(choice).getFirst() + "'";
                })
                .collect(Collectors.joining(", ", "(" + (keyed ? id : id % 2) + ", ", ")")))
        .collect(Collectors.joining(", "));
  }

  private static Map.Entry<String, List<List<String>>> kind(String type, String... meanings) {
    return Map.entry(type, Stream.of(meanings).map(each -> List.of(each.split("~", -1))).toList());
  }

  private void tables(String columns, String oldRows, String newRows) {
    db.execute(
        "CREATE TABLE %s (%s); CREATE TABLE %s (%2$s); INSERT INTO %1$s VALUES %4$s; INSERT INTO %3$s VALUES %5$s"
            .formatted(named("{old}"), columns, named("{new}"), oldRows, newRows));
  }

  private List<String> diff(String columns, String arguments) {
    return sql("SELECT " + columns + " FROM " + DIFF.formatted(arguments));
  }

  private String refusal(String arguments) {
    return error("SELECT * FROM " + DIFF.formatted(arguments));
  }
}
