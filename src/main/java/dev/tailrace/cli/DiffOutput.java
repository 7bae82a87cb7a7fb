package dev.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Change;
import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.cli.print.RowFormat;
import dev.tailrace.cli.print.RowPrinter;
import dev.tailrace.diff.Diff;
import dev.tailrace.diff.Difference;
import dev.tailrace.diff.Summary;
import dev.tailrace.event.ChangeData;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.FilterWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// Prints a diff's results. The standard output gets nothing before the keys have been checked.
final class DiffOutput {
  private static final String CHANGED = "* ";

  /// A diff belongs to no transaction.
  private static final Transaction NONE = new Transaction(0, 0, 0, 0);

  private interface Printing {
    void run() throws IOException;
  }

  private final RowFormat format;

  /// Unlike `System.out`, it reports a reader that has gone, or a full disk.
  private final Writer out =
      new BufferedWriter(
          new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8), 1 << 16);

  private @Nullable RowPrinter rows;
  private long printed;

  DiffOutput(RowFormat format) {
    this.format = format;
  }

  Summary differences(Diff diff, DiffProgress progress) {
    var data = new ChangeData(diff.schema());
    Summary summary =
        diff.run(
            difference ->
                print(() -> {
                  if (printed++ == 0) {
                    progress.yieldToOutput();
                  }
                  if (format == RowFormat.JSON) {
                    var change =
                        new Change(
                            difference.operation(),
                            diff.schema(),
                            NONE,
                            printed,
                            difference.before(),
                            difference.after());
                    out.append(new String(data.json(change), UTF_8)).append('\n');
                  } else {
                    rows(diff.schema()).row(cells(diff, data, difference));
                  }
                }),
            progress);
    progress.stop();
    if (format == RowFormat.TABLE && printed == 0) {
      print(() -> out.append("No differences.\n"));
    } else if (format != RowFormat.JSON) {
      print(() -> rows(diff.schema()).end());
    }
    return summary;
  }

  Summary script(Diff diff, DiffProgress progress) {
    return diff.script(
        new FilterWriter(out) {
          @Override
          public void write(String text, int start, int length) throws IOException {
            progress.yieldToOutput();
            super.write(text, start, length);
          }
        },
        progress);
  }

  void summary(Summary summary) {
    print(() -> {
      if (format == RowFormat.TABLE) {
        out.append(
            "inserts: %d, updates: %d, deletes: %d\n"
                .formatted(summary.inserts(), summary.updates(), summary.deletes()));
        return;
      }
      var counts = new ArrayList<@Nullable String>();
      Stream.of(summary.inserts(), summary.updates(), summary.deletes())
          .forEach(count -> counts.add(count.toString()));
      format
          .start(
              Stream.of("inserts", "updates", "deletes")
                  .map(name -> new RowPrinter.Column(name, "bigint"))
                  .toList(),
              out)
          .row(counts);
    });
  }

  void flush() {
    print(out::flush);
  }

  /// The key once, and each other column's old and new values side by side.
  private RowPrinter rows(TableSchema schema) throws IOException {
    if (rows == null) {
      var columns = new ArrayList<>(List.of(new RowPrinter.Column("change_type", "text")));
      for (int at = 0; at < schema.columns().size(); at++) {
        Column column = schema.columns().get(at);
        for (String prefix : isSingle(schema, at) ? List.of("") : List.of("old_", "new_")) {
          columns.add(
              new RowPrinter.Column(
                  prefix + column.name(), column.type().replaceFirst("\\(.*", "")));
        }
      }
      rows = format.start(columns, out);
    }
    return rows;
  }

  private List<@Nullable String> cells(Diff diff, ChangeData data, Difference difference) {
    var cells = new ArrayList<@Nullable String>();
    cells.add(difference.operation().name());
    for (int at = 0; at < diff.schema().columns().size(); at++) {
      if (isSingle(diff.schema(), at)) {
        cells.add(
            cell(data, requireNonNullElse(difference.after(), difference.before()), at, false));
      } else {
        boolean marked = format == RowFormat.TABLE && diff.changes(difference, at);
        cells.add(cell(data, difference.before(), at, marked));
        cells.add(cell(data, difference.after(), at, marked));
      }
    }
    return cells;
  }

  private @Nullable String cell(ChangeData data, @Nullable Row row, int column, boolean marked) {
    if (row == null || row.isOmitted(column)) {
      return format == RowFormat.TABLE ? "" : null;
    }
    String text = row.isAvailable(column) ? data.text(row, column) : "(not UTF-8)";
    return marked ? CHANGED + requireNonNullElse(text, "NULL") : text;
  }

  /// Without a key there are no updates.
  private static boolean isSingle(TableSchema schema, int column) {
    return schema.key().isEmpty() || schema.key().contains(column);
  }

  private static void print(Printing printing) {
    try {
      printing.run();
    } catch (IOException e) {
      throw Failure.passing("Cannot write the results: " + Failure.causeOf(e) + ".");
    }
  }
}
