package dev.tailrace.diff;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Machine;
import java.io.StringWriter;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.postgresql.PGConnection;

class RepairIT extends DiffScenario {
  private static final int ROUNDS = 4;

  /// Values of each column, which are few so that random rows meet.
  private static final List<List<String>> VALUES =
      List.of(
          List.of(
              "NULL",
              "''",
              "'NULL'",
              "'a'",
              "'a '",
              "'it''s'",
              "'\\'",
              "E'two\\r\\nlines\\u001b'",
              "'\"=1;2,3'",
              "'''); DROP TABLE x; --'",
              "'😀 %s $1'"),
          List.of("NULL", "0", "-1.5", "'NaN'"),
          List.of("NULL", "0.1", "1e-300", "'-Infinity'"),
          List.of("NULL", "'null'", "'{\"a\": [1, \"\\\\\"]}'"),
          List.of("NULL", "'\\x'", "'\\x00ff'"),
          List.of("NULL", "'{}'", "'{NULL,\"NULL\",\"a,b\"}'", "'[0:0]={x}'"),
          List.of(
              "NULL", "'2027-01-05 10:30:45.000001+02'", "'infinity'", "'0044-03-15 00:00Z BC'"),
          List.of("true", "false"));

  private static final String COLUMNS =
      "t text, n numeric(9,2), f float8, j json, b bytea, a text[], at timestamptz, ok boolean";

  @ParameterizedTest
  @EnumSource
  void turnsARandomTableIntoAnother(Route route) {
    for (int seed = 0; seed < ROUNDS; seed++) {
      randomTables(route, seed);
      repairWith(newSide(route), seed);
      assertThat(rowsOf(HERE, old)).as("seed %d", seed).isEqualTo(rowsOf(route.ofNew(), now));
    }
  }

  @Test
  void turnsARandomTableIntoARandomFile() {
    for (int seed = 0; seed < ROUNDS; seed++) {
      randomTables(Route.ONE_DATABASE, seed);
      Side wanted = export(now);
      repairWith(wanted, seed);
      assertThat(rowsOf(HERE, old)).as("seed %d", seed).isEqualTo(rowsOf(HERE, now));
      assertThat(diff(wanted, table(HERE, old), PLAIN)).isEmpty();
    }
  }

  @Test
  void givesWhatTurnsARandomFileIntoAnother() {
    for (int seed = 0; seed < 50; seed++) {
      var random = new Random(seed);
      boolean keyed = seed % 2 == 0;
      Supplier<List<String>> lines =
          () ->
              IntStream.range(0, 30)
                  .filter(_ -> random.nextBoolean())
                  .mapToObj(id -> (keyed ? id : id % 3) + "|" + random.nextInt(3))
                  .toList();
      List<String> before = lines.get();
      List<String> after = lines.get();
      var repaired = new ArrayList<>(before);
      for (String line :
          diff(
              file("id|v\n" + String.join("\n", before)),
              file("id|v\n" + String.join("\n", after)),
              keyed ? options("'key': 'id'") : PLAIN)) {
        List<String> rows = Stream.of(line.split(">", -1)).map(String::strip).toList();
        assertThat(rows.getFirst().isEmpty() || repaired.remove(rows.getFirst())).isTrue();
        if (!rows.getLast().isEmpty()) {
          repaired.add(rows.getLast());
        }
      }
      assertThat(repaired).as("seed %d", seed).containsExactlyInAnyOrderElementsOf(after);
    }
  }

  @Test
  void repairsIdentityAndGeneratedColumnsAndKeepsIgnoredOnes() {
    String columns =
        "id int GENERATED ALWAYS AS IDENTITY, code text PRIMARY KEY, v int, seen text, twice int GENERATED ALWAYS AS (2 * v) STORED";
    create(
        Route.TWO_DATABASES,
        columns,
        "(1, 'a', 1, 'old'), (2, 'b', 1, 'old')",
        "(1, 'a', 2, 'new'), (5, 'b', 1, 'new'), (6, 'c', 3, 'new')");
    assertThat(apply(Route.TWO_DATABASES, options("'ignore': 'seen'")))
        .isEqualTo(new Summary(1, 2, 0));
    assertThat(rowsOf(HERE, old))
        .containsExactly("(1,a,2,old,4)", "(5,b,1,old,2)", "(6,c,3,new,6)");
  }

  @Test
  void deletesOneCopyFromOnePartition() {
    HERE.execute(
        "CREATE TABLE %s (a int) PARTITION BY LIST (a); CREATE TABLE %1$s_1 PARTITION OF %1$s FOR VALUES IN (1); CREATE TABLE %1$s_2 PARTITION OF %1$s DEFAULT; INSERT INTO %1$s VALUES (1), (1), (2), (2)"
            .formatted(old));
    create(HERE, now, "a int", "(1), (2), (2)");
    apply(Route.ONE_DATABASE, PLAIN);
    assertThat(rowsOf(HERE, old)).containsExactly("(1)", "(2)", "(2)");
  }

  @Test
  void appliesNothingIfOneStatementFails() {
    create(HERE, old, "id int PRIMARY KEY, v int CHECK (v < 9)", "(1, 1), (2, 2)");
    create(HERE, now, "id int PRIMARY KEY, v int", "(2, 3), (3, 9)");
    assertRefused(
        () -> apply(Route.ONE_DATABASE, PLAIN), "Nothing was applied", "check constraint");
    HERE.execute(
        "DELETE FROM "
            + now
            + " WHERE id = 3; CREATE RULE keep AS ON UPDATE TO "
            + old
            + " DO INSTEAD NOTHING");
    assertRefused(() -> apply(Route.ONE_DATABASE, PLAIN), "changed 1 rows and not 2");
    assertThat(rowsOf(HERE, old)).containsExactly("(1,1)", "(2,2)");
  }

  @Test
  void appliesNothingIfARowChangesMeanwhile() {
    create(Route.ONE_DATABASE, "id int PRIMARY KEY, v int", "(1, 1), (2, 2)", "(2, 3)");
    try (Diff diff = open(Route.ONE_DATABASE, PLAIN)) {
      assertRefused(
          () -> diff.apply(_ -> HERE.execute("UPDATE " + old + " SET v = 7 WHERE id = 2")),
          "changed while it was being compared");
    }
    assertThat(rowsOf(HERE, old)).containsExactly("(1,1)", "(2,7)");
  }

  /// Even seeds have a key.
  private void randomTables(Route route, int seed) {
    var random = new Random(seed);
    Function<List<String>, String> pick = values -> values.get(random.nextInt(values.size()));
    Supplier<String> fresh = () -> VALUES.stream().map(pick).collect(Collectors.joining(", "));
    List<String> usual = Stream.generate(fresh).limit(7).toList();
    Supplier<String> rows =
        () ->
            IntStream.range(0, 150)
                .filter(_ -> random.nextInt(5) > 0)
                .mapToObj(id ->
                    "(%d, %s)"
                        .formatted(
                            seed % 2 == 0 ? id : id % 7,
                            random.nextInt(4) > 0 ? usual.get(id % 7) : fresh.get()))
                .collect(Collectors.joining(", "));
    create(
        route,
        (seed % 2 == 0 ? "id int PRIMARY KEY, " : "id int, ") + COLUMNS,
        rows.get(),
        rows.get());
  }

  /// Half of the seeds run the script, through JDBC.
  private void repairWith(Side wanted, int seed) {
    var script = new StringBuilder();
    try (Diff diff = Diff.open(VERTX, table(HERE, old), wanted, PLAIN)) {
      assertThat((seed % 4 < 2 ? diff.apply(_ -> {}) : diff.script(script, _ -> {})).total())
          .isPositive();
    }
    assertThat(script).doesNotContain("\u001b", "\r");
    HERE.execute("SET standard_conforming_strings = off", script.toString());
  }

  private static Side export(String table) {
    return Machine.unchecked(() -> {
      var text = new StringWriter();
      try (Connection connection = HERE.connect()) {
        connection
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyOut("COPY " + table + " TO STDOUT (FORMAT csv, HEADER)", text);
      }
      return file(text.toString());
    });
  }
}
