package dev.tailrace.cli.print;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/// An object a row, a line each. Integers, floats, booleans and documents are JSON's own.
final class JsonPrinter implements RowPrinter {
  private final List<RowPrinter.Column> columns;
  private final List<String> members;
  private final Appendable out;

  JsonPrinter(List<RowPrinter.Column> columns, Appendable out) {
    this.columns = columns;
    this.out = out;
    // A reader keeps only one of two members of the same name.
    var names = new LinkedHashSet<String>();
    for (RowPrinter.Column column : columns) {
      String name = column.name();
      for (int copy = 2; !names.add(name); copy++) {
        name = column.name() + "_" + copy;
      }
    }
    this.members = names.stream().map(JsonPrinter::quoted).toList();
  }

  @Override
  public void row(List<@Nullable String> values) throws IOException {
    var object = new StringJoiner(",", "{", "}\n");
    for (int column = 0; column < columns.size(); column++) {
      object.add(
          members.get(column)
              + ":"
              + (values.get(column) instanceof String text
                  ? json(columns.get(column), text)
                  : "null"));
    }
    out.append(object.toString());
  }

  @Override
  public void end() {}

  private static String json(RowPrinter.Column column, String text) {
    return switch (column.type()) {
      case "boolean" -> Boolean.toString(text.startsWith("t"));
      // In a valid document, a line break can only be between tokens.
      case "json", "jsonb" -> text.replace('\n', ' ').replace('\r', ' ');
      default ->
          column.isNumber() && !text.equals("NaN") && !text.endsWith("Infinity")
              ? text
              : quoted(text);
    };
  }

  private static String quoted(String text) {
    return JsonNodeFactory.instance.textNode(text).toString();
  }
}
