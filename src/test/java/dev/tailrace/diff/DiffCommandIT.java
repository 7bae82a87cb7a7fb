package dev.tailrace.diff;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.testing.TailraceProcess;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DiffCommandIT extends DiffScenario {
  @BeforeEach
  void createTables() {
    create(
        Route.ONE_DATABASE,
        "id int PRIMARY KEY, name text, price numeric(10,2)",
        "(1, 'Laptop', 800), (2, 'Phone', 600)",
        "(1, 'Laptop', NULL), (2, 'Phone', 600)");
  }

  @Test
  void marksChangedCells() {
    assertThat(run(old, now))
        .isEqualTo(
            """
            1
            change_type | id | old_name | new_name | old_price | new_price
            ------------+----+----------+----------+-----------+----------
            UPDATE      |  1 | Laptop   | Laptop   |  * 800.00 |    * NULL
            (1 row)
            """);
  }

  @Test
  void printsAnEventsDataAcrossDatabases() throws IOException {
    create(THERE, now, "id int, name text, price numeric(10,2)", "(1, 'Laptop', 800)");
    String output = run(old, now, "--new-database", THERE.url(), "--format", "json");
    assertThat(output.lines()).hasSize(2).startsWith("1");
    JsonNode data = new ObjectMapper().readTree(output.substring(2));
    assertThat(data.path("operation").asText()).isEqualTo("DELETE");
    assertThat(data.path("schema").path("key")).hasToString("[\"id\"]");
    assertThat(data.path("before"))
        .hasToString("{\"id\":2,\"name\":\"Phone\",\"price\":\"600.00\"}");
  }

  @Test
  void comparesFilesWithNoDatabaseAndKeepsFormulasText() {
    assertThat(
            TailraceProcess.run(
                Map.of("TAILRACE_DATABASE", ""),
                "diff",
                path("id,v\n1,a\n"),
                path("id,v\n1,=1+1\n"),
                "--key",
                "id",
                "--format",
                "csv"))
        .isEqualTo("1\nchange_type,id,old_v,new_v\nUPDATE,1,a,'=1+1\n");
  }

  @Test
  void printsAndAppliesARepair() {
    assertThat(run(old, now, "--sql"))
        .startsWith("1\nBEGIN;")
        .endsWith(
            "UPDATE \"public\".\""
                + old
                + "\" SET \"price\" = NULL WHERE \"id\" = '1';\nCOMMIT;\n");
    assertThat(run(old, now, "--apply")).isEqualTo("1\ninserts: 0, updates: 1, deletes: 0\n");
    assertThat(run(old, now, "--summary", "--format", "json"))
        .isEqualTo("0\n{\"inserts\":0,\"updates\":0,\"deletes\":0}\n");
  }

  @Test
  void exitsWithTwoAndAHarmlessExample() {
    assertThat(run(path("k\n\u001b[2J\n\u001b[2J\n"), path("k\n"), "--key", "k"))
        .startsWith("2\n")
        .contains("duplicate key", "k = \\u001b[2J");
  }

  private static String path(String text) {
    return ((Side.File) file(text)).path().toString();
  }

  private static String run(String... words) {
    return TailraceProcess.run(
        Map.of("TAILRACE_DATABASE", HERE.url()),
        Stream.concat(Stream.of("diff"), Stream.of(words)).toArray(String[]::new));
  }
}
