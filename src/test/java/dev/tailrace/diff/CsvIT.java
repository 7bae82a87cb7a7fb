package dev.tailrace.diff;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Machine;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class CsvIT extends DiffScenario {
  private static final String COLUMNS =
      "id int PRIMARY KEY, name text, price numeric(10,2), added date";
  private static final String ROWS =
      "(1, 'Laptop, 13\"', 800, '2023-01-01'), (2, 'Phone', NULL, '2023-01-01'), (3, 'Shirt', 20, '2023-01-01')";
  private static final String CLEAN =
      "id,name,price,added\n1,\"Laptop, 13\"\"\",800,2023-01-01\n2,Phone,,2023-01-01\n4,Shoes,50.5,2023-02-01\n";

  static Stream<String> asPeopleSaveIt() {
    String semicolons = CLEAN.replaceAll(",(?! )", ";");
    return Stream.of(
        CLEAN,
        "\uFEFF" + CLEAN.replace("\n", "\r\n"),
        semicolons,
        semicolons.replace(';', '\t'),
        "sep=;\n" + semicolons,
        CLEAN.replace("id,name", "ID, Name "),
        "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
        "Products, March 2023\n\n" + CLEAN,
        "Products;;;\n;;;\n" + semicolons,
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace(",,", ",\"\",").strip());
  }

  @ParameterizedTest
  @MethodSource("asPeopleSaveIt")
  void givesTheCleanFilesResult(String text) {
    create(HERE, old, COLUMNS, ROWS);
    assertThat(diff(table(HERE, old), file(text), PLAIN))
        .containsExactly("3|Shirt|20.00|2023-01-01 >", "> 4|Shoes|50.5|2023-02-01");
    assertThat(diff(file(text), file(CLEAN + "5,a,1,x"), PLAIN)).containsExactly("> 5|a|1|x");
  }

  static Stream<List<String>> mistakes() {
    return Stream.of(
        List.of(CLEAN + "5,a,\"1,5\",2023-01-01", "Line 5", "price", "1,5"),
        List.of(CLEAN + "5,a,1,01/02/2023", "Line 5", "added", "year"),
        List.of(CLEAN + "5,a,1", "Line 5", "ends before its column added"),
        List.of(CLEAN + "5,a,b,1,2023-01-01", "Line 5", "column 5"),
        List.of(CLEAN + "5,\"a,1,2023-01-01", "not CSV"),
        List.of(CLEAN + "5,\"" + "a".repeat(9 << 20), "never closed"),
        List.of(CLEAN + "04,a,1,2023-01-01", "duplicate key", "id = 4"),
        List.of(CLEAN + ",a,1,2023-01-01", "null key", "name = a"),
        List.of(CLEAN.replace("price", "cost"), "do not match", "price"),
        List.of(CLEAN.replace("price", "NAME"), "twice"),
        List.of("\n", "no header"));
  }

  @ParameterizedTest(name = "{index}")
  @MethodSource("mistakes")
  void namesTheCauseOfAMistake(List<String> mistake) {
    create(HERE, old, COLUMNS, ROWS);
    assertRefused(
        () -> diff(table(HERE, old), file(mistake.getFirst()), PLAIN),
        mistake.stream().skip(1).toArray(String[]::new));
  }

  @Test
  void refusesOtherEncodings() throws IOException {
    for (Charset charset :
        List.of(StandardCharsets.UTF_16, StandardCharsets.UTF_16LE, ISO_8859_1)) {
      var other =
          new Side.File(
              Files.writeString(Machine.folder("csv").resolve("other.csv"), "id\ncafé\n", charset));
      assertRefused(() -> diff(other, file("id\n"), PLAIN), "not UTF-8");
    }
  }

  @Test
  void neitherRoundsNorCutsAValueToFitItsColumn() {
    create(
        HERE,
        old,
        "id int PRIMARY KEY, n numeric(3,1), v varchar(2), c char(3), d date",
        "(1, 1, 'ab', 'ab', NULL), (2, 1, 'ab', 'ab', NULL), (3, 1, '', 'ab', NULL), (4, 1, '', 'ab', NULL)");
    assertThat(
            diff(
                table(HERE, old),
                file("id,n,v,c,d\n1,1.04,ab,ab,\n2,1,abc,ab,\n3,1,\"\",ab,1/2/3\n4,1,,ab,\n"),
                options("'ignore': 'D'")))
        .extracting(line -> line.charAt(0))
        .containsExactly('1', '2', '4');
  }

  @Test
  void comparesTwoFilesAsTextUnlessThereIsATolerance() {
    Side before = file("id,v\n1,1.0\n2,1\n3,a\n");
    Side after = file("v;id\n1.00;1\n1.2;2\nA;3\n");
    assertThat(diff(before, after, options("'key': 'id'"))).hasSize(3);
    assertThat(diff(before, after, options("'key': 'id', 'tolerance': 0.1")))
        .containsExactly("1|2 > 1.2|2", "a|3 > A|3");
  }
}
