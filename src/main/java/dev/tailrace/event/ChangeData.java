package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.change.Change;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableSchema;
import dev.tailrace.settings.Settings;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/// Writes one table's changes as a native event's `data`, and its values as that spells them,
/// outside any group. Not thread-safe.
public final class ChangeData {
  private final JsonBuffer out = new JsonBuffer();
  private final JsonData data = new JsonData(out);
  private final ValueText value = new ValueText(true);
  private final TableTemplate table;

  public ChangeData(TableSchema schema) {
    this.table =
        new TableTemplate(
            Provenance.of(URI.create("sql:/")),
            schema,
            EventOptions.read(new Settings(JsonNodeFactory.instance.objectNode()), 0));
  }

  /// One line of JSON in UTF-8, without its end.
  public byte[] json(Change change) {
    return data.write(table, out.decimal(change.transaction().id(), 1).take(), change).take();
  }

  /// A value without JSON's quotes, or null if the row has none.
  public @Nullable String text(Row row, int column) {
    return value.read(row, column, table.codecs[column])
        ? new String(value.text.take(), UTF_8)
        : null;
  }
}
