package dev.tailrace.group.shape;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.hash.Hashing;
import dev.tailrace.change.Change;
import dev.tailrace.change.Column;
import dev.tailrace.change.Credential;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.change.Transaction;
import dev.tailrace.change.ValueCodec;
import dev.tailrace.event.EventConverter;
import dev.tailrace.event.EventOptions;
import dev.tailrace.event.Provenance;
import dev.tailrace.settings.Settings;
import dev.tailrace.testing.Changes;
import dev.tailrace.testing.Json;
import java.io.ByteArrayOutputStream;
import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/// A made-up table whose changes go through a [Shape] and the real event layer.
record Table(TableSchema schema) {

  /// Stands in a row for a value that the log does not hold.
  static final Object UNAVAILABLE = new Object();

  static final Credentials CREDENTIALS = name -> new Credential("", "secret of " + name);

  private static final Transaction TRANSACTION = new Transaction(1, 100, 7, 100);

  /// @param columns each a name and a type, with a star in front if it is of the key
  static Table of(String name, String... columns) {
    var described = new ArrayList<Column>();
    var key = new ArrayList<Integer>();
    for (String column : columns) {
      if (column.startsWith("*")) {
        key.add(described.size());
      }
      String[] parts = column.replace("*", "").split(" ", 2);
      described.add(new Column(parts[0], parts[1], codec(parts[1])));
    }
    String[] parts = name.split("\\.", 2);
    return new Table(new TableSchema(1, new TableName(parts[0], parts[1]), described, key));
  }

  static Settings settings(String yaml) {
    Object tree = new Load(LoadSettings.builder().build()).loadFromString(yaml);
    return new Settings(new ObjectMapper().valueToTree(tree));
  }

  /// @param tables the group's patterns, with spaces between them
  static Shape shape(String tables, String yaml) {
    var patterns = Stream.of(tables.split(" ", -1)).map(TablePattern::parse).toList();
    return Shape.read(settings(yaml), new TableSelection(patterns));
  }

  static String hash(String credential, String text) {
    byte[] secret = CREDENTIALS.get(credential).secret().getBytes(UTF_8);
    return Hashing.hmacSha256(secret).hashString(text, UTF_8).toString();
  }

  static Row row(Object... values) {
    var bytes = new ByteArrayOutputStream();
    int[] cells = new int[2 * values.length];
    for (int i = 0; i < values.length; i++) {
      if (values[i] == null || values[i].equals(UNAVAILABLE)) {
        cells[2 * i] = values[i] == null ? Row.NULL : Row.UNAVAILABLE;
      } else {
        cells[2 * i] = bytes.size();
        bytes.writeBytes(values[i].toString().getBytes(UTF_8));
        cells[2 * i + 1] = bytes.size();
      }
    }
    return new Row(bytes.toByteArray(), cells);
  }

  static List<JsonNode> events(Shape shape, Change... changes) {
    var converter =
        new EventConverter(
            Provenance.of(URI.create("sql://db/shop")), EventOptions.read(settings("{}"), 0));
    var events = new ArrayList<JsonNode>();
    converter
        .toEvents(shape.apply(Changes.batch(changes), CREDENTIALS))
        .runs()
        .forEachRemaining(run -> run.forEach(event -> events.add(Json.parse(event.body()))));
    return events;
  }

  /// Each event as its operation, its old row and its new row, without quotes.
  static List<String> sent(Shape shape, Change... changes) {
    return events(shape, changes).stream()
        .map(event -> event.get("data"))
        .map(data ->
            "%s %s %s".formatted(data.get("operation"), data.get("before"), data.get("after")))
        .map(text -> text.replace("\"", ""))
        .toList();
  }

  /// A shape for a group of this table alone, with one entry for it.
  Shape with(String entry) {
    return shape(
        schema.name().toString(), "table-options: {%s: {%s}}".formatted(schema.name(), entry));
  }

  Change insert(Object... values) {
    return new Change(Operation.INSERT, schema, TRANSACTION, 1, null, row(values));
  }

  Change update(Row before, Row after) {
    return new Change(Operation.UPDATE, schema, TRANSACTION, 1, before, after);
  }

  Change delete(Object... values) {
    return new Change(Operation.DELETE, schema, TRANSACTION, 1, row(values), null);
  }

  Change truncate() {
    return new Change(Operation.TRUNCATE, schema, TRANSACTION, 1, null, null);
  }

  private static ValueCodec codec(String type) {
    return switch (type) {
      case "integer", "double precision" ->
          (bytes, start, end, out) -> out.number(bytes, start, end);
      case "boolean" -> (bytes, start, _, out) -> out.bool(bytes[start] == 't');
      case "jsonb" -> (bytes, start, end, out) -> out.json(bytes, start, end);
      case "bytea" -> (bytes, start, end, out) -> out.binary(Arrays.copyOfRange(bytes, start, end));
      case String array when array.endsWith("[]") ->
          (bytes, start, end, out) -> {
            out.startArray();
            for (String item : new String(bytes, start, end - start, UTF_8).split(";", -1)) {
              byte[] text = item.getBytes(UTF_8);
              codec(array.replace("[]", "")).write(text, 0, text.length, out);
            }
            out.endArray();
          };
      default -> (bytes, start, end, out) -> out.text(bytes, start, end);
    };
  }
}
