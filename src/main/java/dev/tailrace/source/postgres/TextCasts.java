package dev.tailrace.source.postgres;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Sql;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.postgres.TextConnection;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/// Has the server read texts as its own types, on a connection that outlives a bad one.
final class TextCasts implements AutoCloseable {
  private final Database database;
  private volatile @Nullable TextConnection connection;

  TextCasts(Database database) {
    this.database = database;
  }

  List<Row> cast(List<Column> columns, List<List<@Nullable String>> texts) {
    TextConnection open = connection;
    if (open == null) {
      open = TextConnection.open(database);
      connection = open;
    }
    ArrayNode rows = JsonNodeFactory.instance.arrayNode();
    for (List<@Nullable String> row : texts) {
      ArrayNode values = rows.addArray();
      row.forEach(values::add);
    }
    String casts =
        IntStream.range(0, columns.size())
            .mapToObj(at ->
                "(value ->> %d)::%s"
                    .formatted(at, PostgresTables.unlimited(columns.get(at).type())))
            .collect(Collectors.joining(", "));
    try {
      return open
          .rows(
              "SELECT %s FROM jsonb_array_elements(%s)"
                  .formatted(casts, Sql.literal(rows.toString())))
          .stream()
          .map(Row::of)
          .toList();
    } catch (SqlError e) {
      throw Failure.invalid(e.error().message());
    }
  }

  @Override
  public void close() {
    if (connection instanceof TextConnection open) {
      open.close();
    }
  }
}
