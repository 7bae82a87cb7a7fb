package dev.tailrace.cli.print;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/// RFC 4180 with a header. As in PostgreSQL's `COPY`, null is nothing and an empty string is `""`.
final class CsvPrinter implements RowPrinter {
  private static final CSVFormat QUOTED =
      CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL).get();

  /// [What a spreadsheet would run](https://owasp.org/www-community/attacks/CSV_Injection). A
  /// negative number is harmless.
  private static final Pattern FORMULA =
      Pattern.compile("(?!-\\d++(?:\\.\\d++)?(?:e[-+]?\\d++)?\\z)(?:\\s*+[-=+@]|[\t\r])");

  private final Appendable out;

  CsvPrinter(List<RowPrinter.Column> columns, Appendable out) throws IOException {
    this.out = out;
    var names = new ArrayList<@Nullable String>();
    columns.forEach(column -> names.add(column.name()));
    row(names);
  }

  @Override
  public void row(List<@Nullable String> values) throws IOException {
    boolean first = true;
    for (String value : values) {
      String text = value != null && FORMULA.matcher(value).lookingAt() ? "'" + value : value;
      // Where a spreadsheet splits at these, a formula could start after one.
      boolean quoted =
          text != null && (text.isEmpty() || text.contains(";") || text.contains("\t"));
      (quoted ? QUOTED : CSVFormat.RFC4180).print(text, out, first);
      first = false;
    }
    out.append('\n');
  }

  @Override
  public void end() {}
}
