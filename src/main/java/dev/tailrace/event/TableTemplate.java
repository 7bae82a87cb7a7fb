package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Change;
import dev.tailrace.change.Column;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.UrlText;
import dev.tailrace.change.ValueCodec;
import java.net.URI;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The parts of an event that depend on the table alone, serialised once per table schema.
final class TableTemplate {

  final EventOptions options;
  final TableSchema schema;
  final byte[] source;
  final byte[] name;
  final byte[] schemaJson;

  /// Each column's `"name":`, with a comma in front.
  final byte[][] members;

  final ValueCodec[] codecs;
  final int[] key;

  /// Whether its rows are the application's own events.
  final boolean ownEvents;

  final int @Nullable [] outboxColumns;

  private final byte[] groupKey;
  private final int partitionColumn;
  private final @Nullable CesTable ces;

  private final @Nullable RecordTable records;

  TableTemplate(Provenance provenance, TableSchema schema, EventOptions options) {
    URI database = provenance.database();
    this.records =
        options.records == null ? null : new RecordTable(schema, options.records, provenance);
    var json = new JsonBuffer();
    List<Column> columns = schema.columns();
    TableName table = schema.name();
    this.options = options;
    this.schema = schema;
    this.outboxColumns =
        options.outbox == null || table.isOfMessages() ? null : options.outbox.columnsIn(schema);
    this.ownEvents = outboxColumns != null || table.isOfMessages();
    this.groupKey = database.toString().getBytes(UTF_8);
    this.partitionColumn = options.partitioning.columnIn(schema);
    this.ces = options.format.isCes() ? new CesTable(database, schema, options.format) : null;
    this.source =
        (database + "/" + UrlText.encode(table.schema()) + "/" + UrlText.encode(table.table()))
            .getBytes(US_ASCII);
    this.name = table.toString().getBytes(UTF_8);
    this.key = schema.key().stream().mapToInt(Integer::intValue).toArray();
    this.codecs = columns.stream().map(Column::codec).toArray(ValueCodec[]::new);
    this.members =
        columns.stream()
            .map(column -> json.raw(',').string(column.name()).raw(':').take())
            .toArray(byte[][]::new);

    json.raw("{\"key\":[");
    schema.key().forEach(column -> json.separator().string(columns.get(column).name()));
    json.raw("],\"columns\":[");
    for (Column column : columns) {
      json.separator().raw("{\"name\":").string(column.name());
      json.raw(",\"type\":").string(column.type()).raw('}');
    }
    this.schemaJson = json.raw("]}").take();
  }

  RecordTable records() {
    return requireNonNull(records, "The group sends CloudEvents.");
  }

  CesTable ces() {
    return requireNonNull(ces, "The group's format is not one of CES.");
  }

  /// Writes a column's name as a JSON string.
  void writeName(JsonBuffer out, int column) {
    out.raw(members[column], 1, members[column].length - 1);
  }

  /// Whether the row's partition key is its own, and no other row's.
  boolean identifies(Row row) {
    for (int column : key) {
      if (!row.isAvailable(column)) {
        return false;
      }
    }
    return key.length > 0 && options.partitioning.scheme() == Partitioning.Scheme.KEY;
  }

  boolean keyDiffers(Row before, Row after) {
    for (int column : key) {
      if (before.differs(column, after)) {
        return true;
      }
    }
    return false;
  }

  byte @Nullable [] partitionKey(Change change, JsonBuffer out, JsonValues values) {
    Row row = change.after() != null ? change.after() : change.before();
    return switch (options.partitioning.scheme()) {
      case KEY -> rowKey(row, out, values);
      case TABLE -> name;
      case GROUP -> groupKey;
      case COLUMN -> row == null ? name : columnKey(row, change.before(), out, values);
      case NONE -> null;
    };
  }

  /// The value alone, as JSON, so that rows of several tables that share it share a partition. A
  /// value that the group omits from the new row is unchanged, so the old row's will do.
  private byte[] columnKey(Row row, @Nullable Row before, JsonBuffer out, JsonValues values) {
    Row holder = row.isOmitted(partitionColumn) && before != null ? before : row;
    if (holder.isOmitted(partitionColumn) || !holder.isAvailable(partitionColumn)) {
      throw options.partitioning.valueMissingIn(schema);
    }
    holder.write(partitionColumn, codecs[partitionColumn], values);
    return out.take();
  }

  /// The table's name, then the key's values as a JSON array: `public.orders[7]`. A keyless table
  /// and a TRUNCATE have the name alone.
  byte[] rowKey(@Nullable Row row, JsonBuffer out, JsonValues values) {
    if (row == null || key.length == 0) {
      return name;
    }
    out.raw(name);
    values.startArray();
    for (int column : key) {
      row.write(column, codecs[column], values);
    }
    values.endArray();
    return out.take();
  }
}
