package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Column;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.event.FieldType.Member;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/// The types of one table's keys and values, and what goes in front of each: a schema, its id, or
/// nothing.
final class RecordTable {
  static final Member DELETED = FieldType.STRING.optional("__deleted");

  final List<Member> columns;
  final List<Member> key;
  final Envelope envelope;
  final byte[] keyStart;
  final byte[] valueStart;

  /// This registers its schemas, and so may wait or fail.
  RecordTable(TableSchema table, RecordOptions options, Provenance provenance) {
    DebeziumOptions debezium = options.debezium();
    SchemaRegistry registry = options.registry();
    String name =
        debezium == null || debezium.name().isEmpty() ? provenance.source() : debezium.name();
    String prefix = name + "." + table.name().schema() + "." + table.name().table() + ".";
    List<FieldType> types =
        table.columns().stream()
            .map(
                debezium == null
                    ? AvroTypes::of
                    : new DebeziumTypes(debezium, provenance.scheme())::of)
            .toList();
    // In Avro each is optional, so that any column may come or go.
    this.columns =
        IntStream.range(0, types.size())
            .mapToObj(at ->
                member(
                    table.columns().get(at),
                    types.get(at),
                    registry != null
                        || !table.columns().get(at).required()
                        || !table.columns().get(at).logged()))
            .toList();
    this.key =
        table.key().stream()
            .map(at -> member(table.columns().get(at), types.get(at), false))
            .toList();
    FieldType row =
        FieldType.struct(
            prefix + "Value",
            options.flat() == RecordOptions.Flat.MARKED
                ? Stream.concat(columns.stream(), Stream.of(DELETED)).toList()
                : columns);
    this.envelope =
        debezium == null
            ? new Envelope.Native(prefix, row)
            : new DebeziumEnvelope(name, prefix, row, table.name(), provenance);
    FieldType keyType = FieldType.struct(prefix + "Key", key);
    FieldType valueType = options.flat() == RecordOptions.Flat.NO ? envelope.type() : row;
    if (registry != null) {
      this.keyStart =
          key.isEmpty() ? new byte[0] : register(registry, table.name(), keyType, true, provenance);
      this.valueStart = register(registry, table.name(), valueType, false, provenance);
    } else {
      this.keyStart = inline(keyType, debezium != null && debezium.keySchema());
      this.valueStart = inline(valueType, debezium != null && debezium.valueSchema());
    }
  }

  private static Member member(Column column, FieldType type, boolean optional) {
    return new Member(column.name(), type, optional, column.computed());
  }

  private static byte[] register(
      SchemaRegistry registry,
      TableName table,
      FieldType type,
      boolean key,
      Provenance provenance) {
    JsonNode schema = Schemas.avro(type);
    // Tables that share a topic would make each other's schemas incompatible.
    String subject =
        provenance.topics().apply(table)
            + "-"
            + (!provenance.topicEach()
                ? schema.path("connect.name").asText()
                : key ? "key" : "value");
    return registry.prefix(subject, schema, key, provenance.credentials());
  }

  private static byte[] inline(FieldType type, boolean wanted) {
    return wanted
        ? ("{\"schema\":" + Schemas.connect(type, false) + ",\"payload\":").getBytes(UTF_8)
        : new byte[0];
  }
}
