package dev.tailrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.cli.print.RowFormat;
import dev.tailrace.cli.print.RowPrinter;
import dev.tailrace.cli.print.TerminalText;
import dev.tailrace.statement.ScriptError;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.ArrayList;
import org.jspecify.annotations.Nullable;

/// Prints the service's replies. In CSV and JSON, the standard output gets nothing but rows.
final class SqlOutput {
  record Outcome(boolean failed, boolean inTransaction) {}

  private final RowFormat format;

  /// Unlike `System.out`, it reports a reader that has gone, or a full disk.
  private final Writer out =
      new BufferedWriter(new OutputStreamWriter(new FileOutputStream(FileDescriptor.out), UTF_8));

  private @Nullable RowPrinter rows;

  SqlOutput(RowFormat format) {
    this.format = format;
  }

  /// Prints the reply to one script.
  Outcome print(SqlConnection connection) throws IOException, InterruptedException {
    boolean failed = false;
    while (true) {
      JsonNode line = connection.nextLine();
      String kind = line.fieldNames().next();
      JsonNode value = line.path(kind);
      switch (kind) {
        case "columns" ->
            rows =
                format.start(
                    value
                        .valueStream()
                        .map(column ->
                            new RowPrinter.Column(
                                column.path("name").asText(), column.path("type").asText()))
                        .toList(),
                    out);
        case "row" -> {
          var values = new ArrayList<@Nullable String>();
          value.forEach(each -> values.add(each.asText(null)));
          requireNonNull(rows).row(values);
        }
        case "tag" -> finish(value.asText());
        case "notice" -> notice(TerminalText.lines(value.asText()));
        case "error" -> {
          failed = true;
          rows = null;
          out.flush();
          System.err.println(
              TerminalText.lines(
                  new ScriptError(
                          value.path("message").asText(),
                          value.path("state").asText(),
                          value.path("line").asInt(),
                          value.path("column").asInt())
                      .toString()));
        }
        default -> {
          return new Outcome(failed, value.path("transaction").asBoolean());
        }
      }
    }
  }

  private void finish(String tag) throws IOException {
    if (rows != null) {
      rows.end();
    }
    if (format == RowFormat.TABLE && (rows == null || !tag.matches("SELECT.*|SHOW|EXPLAIN"))) {
      out.append(tag).append('\n');
    }
    rows = null;
    out.flush();
  }

  private void notice(String message) throws IOException {
    if (format == RowFormat.TABLE) {
      out.append(message).append('\n').flush();
    } else {
      System.err.println(message);
    }
  }
}
