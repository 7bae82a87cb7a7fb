package dev.tailrace.cli.print;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class RowFormatTest {
  /// @param columns each a name, a colon and a type
  private static String print(RowFormat format, String columns, String[]... rows)
      throws IOException {
    var out = new StringBuilder();
    RowPrinter printer =
        format.start(
            Stream.of(columns.split(",", -1))
                .map(column -> column.split(":", -1))
                .map(parts -> new RowPrinter.Column(parts[0], parts[1]))
                .toList(),
            out);
    for (String[] row : rows) {
      printer.row(Arrays.asList(row));
    }
    printer.end();
    return out.toString();
  }

  private static String[] row(String... values) {
    return values;
  }

  @Test
  void alignsATableAndEscapesControlCharacters() throws IOException {
    assertThat(
            print(RowFormat.TABLE, "note:text,id:integer", row("日本", "1"), row("\033[m\n", null)))
        .isEqualTo(
            """
            note       |   id
            -----------+-----
            日本       |    1
            \\u001b[m\\n | NULL
            (2 rows)
            """);
  }

  @Test
  void printsEveryRowOfALongTable() throws IOException {
    String[][] rows =
        IntStream.range(0, 2500).mapToObj(id -> row("" + id)).toArray(String[][]::new);
    assertThat(print(RowFormat.TABLE, "id:text", rows).lines())
        .hasSize(2503)
        .endsWith("2499", "(2500 rows)");
  }

  @Test
  void keepsFormulasTextAndNullApartFromEmpty() throws IOException {
    assertThat(
            print(
                RowFormat.CSV,
                "=a:text,b:text",
                row(null, ""),
                row("", null),
                row("=1+1", "@x"),
                row("-1.5", "-1+A1"),
                row("a,\"b\"", "x;=1")))
        .isEqualTo("'=a,b\n,\"\"\n\"\",\n'=1+1,'@x\n-1.5,'-1+A1\n\"a,\"\"b\"\"\",\"x;=1\"\n");
  }

  @Test
  void usesJsonsOwnTypesWhereNothingIsLost() throws IOException {
    assertThat(
            print(
                RowFormat.JSON,
                "a:bigint,a:real,b:real,c:numeric,d:boolean,e:json,f:text",
                row("9007199254740993", "1e+30", "-Infinity", "1.10", "f", "{\"x\":\n1}", null)))
        .isEqualTo(
            """
            {"a":9007199254740993,"a_2":1e+30,"b":"-Infinity","c":"1.10","d":false,"e":{"x": 1},"f":null}
            """);
  }
}
