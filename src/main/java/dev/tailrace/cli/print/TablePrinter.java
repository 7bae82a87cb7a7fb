package dev.tailrace.cli.print;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jline.utils.AttributedString;
import org.jspecify.annotations.Nullable;

/// Aligned columns. The first rows set the widths, so that a result of any size streams through.
final class TablePrinter implements RowPrinter {
  private static final int MEASURED_ROWS = 1000;
  private static final int MEASURED_CHARACTERS = 1 << 20;

  /// A longer value is printed whole, and shifts only its own row.
  private static final int MAX_WIDTH = 120;

  private final List<RowPrinter.Column> columns;
  private final Appendable out;
  private final int[] widths;
  private final List<String> names;
  private final List<List<String>> held = new ArrayList<>();
  private long heldCharacters;
  private boolean measuring = true;
  private long rows;

  TablePrinter(List<RowPrinter.Column> columns, Appendable out) {
    this.columns = columns;
    this.out = out;
    this.widths = new int[columns.size()];
    this.names = columns.stream().map(column -> TerminalText.line(column.name())).toList();
    measure(names);
  }

  @Override
  public void row(List<@Nullable String> values) throws IOException {
    var cells = new ArrayList<String>();
    for (String value : values) {
      cells.add(value == null ? "NULL" : TerminalText.line(value));
    }
    rows++;
    if (!measuring) {
      print(cells);
      return;
    }
    measure(cells);
    held.add(cells);
    if (rows == MEASURED_ROWS || heldCharacters > MEASURED_CHARACTERS) {
      release();
    }
  }

  @Override
  public void end() throws IOException {
    if (measuring) {
      release();
    }
    out.append(rows == 1 ? "(1 row)\n" : "(" + rows + " rows)\n");
  }

  private void measure(List<String> cells) {
    for (int column = 0; column < widths.length; column++) {
      widths[column] = Math.max(widths[column], widthOf(cells.get(column)));
      heldCharacters += cells.get(column).length();
    }
  }

  private void release() throws IOException {
    measuring = false;
    print(names);
    out.append(IntStream.of(widths).mapToObj("-"::repeat).collect(Collectors.joining("-+-")))
        .append('\n');
    for (List<String> cells : held) {
      print(cells);
    }
    held.clear();
  }

  private void print(List<String> cells) throws IOException {
    for (int column = 0; column < widths.length; column++) {
      String cell = cells.get(column);
      String padding = " ".repeat(Math.max(0, widths[column] - widthOf(cell)));
      boolean right =
          columns.get(column).isNumber() || columns.get(column).type().equals("numeric");
      out.append(column == 0 ? "" : " | ")
          .append(right ? padding : "")
          .append(cell)
          .append(right || column == widths.length - 1 ? "" : padding);
    }
    out.append('\n');
  }

  private static int widthOf(String cell) {
    return cell.length() > 2 * MAX_WIDTH
        ? MAX_WIDTH
        : Math.min(MAX_WIDTH, new AttributedString(cell).columnLength());
  }
}
