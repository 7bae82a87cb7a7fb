package dev.tailrace.cli.print;

import java.io.IOException;
import java.util.List;

/// The choices of `--format`.
public enum RowFormat {
  TABLE,
  CSV,
  JSON;

  public RowPrinter start(List<RowPrinter.Column> columns, Appendable out) throws IOException {
    return switch (this) {
      case TABLE -> new TablePrinter(columns, out);
      case CSV -> new CsvPrinter(columns, out);
      case JSON -> new JsonPrinter(columns, out);
    };
  }
}
