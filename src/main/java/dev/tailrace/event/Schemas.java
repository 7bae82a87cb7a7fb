package dev.tailrace.event;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tailrace.change.Failure;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/// A [FieldType] as Kafka Connect's JSON and as Avro describe it.
final class Schemas {
  private static final Map<String, String> AVRO_LOGICAL =
      Map.of(
          "org.apache.kafka.connect.data.Decimal", "decimal",
          "org.apache.kafka.connect.data.Date", "date",
          "org.apache.kafka.connect.data.Time", "time-millis",
          "org.apache.kafka.connect.data.Timestamp", "timestamp-millis");

  /// What Confluent's converter gives a decimal that has none.
  private static final String DEFAULT_PRECISION = "64";

  private Schemas() {}

  /// The order of its members matters, since a key's bytes choose its partition.
  static ObjectNode connect(FieldType type, boolean optional) {
    ObjectNode schema =
        JsonNodeFactory.instance
            .objectNode()
            .put("type", type.kind().name().toLowerCase(Locale.ROOT));
    if (type.kind() == FieldType.Kind.ARRAY) {
      schema.set("items", connect(type.members().getFirst().type(), true));
    } else if (type.kind() == FieldType.Kind.STRUCT) {
      ArrayNode fields = schema.putArray("fields");
      type.members()
          .forEach(member ->
              fields.add(
                  withDefault(connect(member.type(), member.optional()), member)
                      .put("field", member.name())));
    }
    schema.put("optional", optional);
    if (!type.name().isEmpty()) {
      schema.put("name", type.name());
    }
    if (type.name().matches("(io\\.debezium\\.(time|data)|org\\.apache)\\..*")) {
      schema.put("version", 1);
    }
    if (!type.parameters().isEmpty()) {
      type.parameters().forEach(schema.putObject("parameters")::put);
    }
    return schema;
  }

  static JsonNode avro(FieldType type) {
    return avro(type, new HashSet<>());
  }

  /// Debezium gives a zero to a column whose default is a function's.
  private static ObjectNode withDefault(ObjectNode schema, FieldType.Member member) {
    return !member.computed() || member.optional()
        ? schema
        : switch (member.type().kind()) {
          case INT16, INT32, INT64 -> schema.put("default", 0);
          case STRING ->
              schema.put(
                  "default",
                  member.type().name().endsWith("Uuid")
                      ? new UUID(0, 0).toString()
                      : member.type().name().endsWith("Timestamp")
                          ? "1970-01-01T00:00:00.000000Z"
                          : "");
          default -> schema;
        };
  }

  /// @param defined the records that have been spelled out
  private static JsonNode avro(FieldType type, Set<String> defined) {
    ObjectNode schema = JsonNodeFactory.instance.objectNode();
    switch (type.kind()) {
      case ARRAY ->
          schema.put("type", "array").set("items", avro(type.members().getFirst(), defined));
      case STRUCT -> {
        String name =
            Stream.of(type.name().split("\\.", -1))
                .map(Schemas::avroName)
                .collect(Collectors.joining("."));
        if (!defined.add(name)) {
          return TextNode.valueOf(name);
        }
        int dot = name.lastIndexOf('.');
        ArrayNode fields =
            schema
                .put("type", "record")
                .put("name", name.substring(dot + 1))
                .put("namespace", name.substring(0, dot))
                .putArray("fields");
        var names = new HashSet<String>();
        for (FieldType.Member member : type.members()) {
          if (!names.add(avroName(member.name()))) {
            throw Failure.refused(
                "Two columns of %s are both %s in Avro, which has only letters, digits and _ in names.\nRename one, or exclude it."
                    .formatted(type.name(), avroName(member.name())));
          }
          ObjectNode field = fields.addObject().put("name", avroName(member.name()));
          field.set("type", avro(member, defined));
          if (member.optional()) {
            field.putNull("default");
          }
        }
        schema.put("connect.name", name);
      }
      default -> {
        return scalar(type, schema);
      }
    }
    return schema;
  }

  private static JsonNode avro(FieldType.Member member, Set<String> defined) {
    JsonNode type = avro(member.type(), defined);
    return member.optional() ? JsonNodeFactory.instance.arrayNode().add("null").add(type) : type;
  }

  private static JsonNode scalar(FieldType type, ObjectNode schema) {
    schema.put(
        "type",
        switch (type.kind()) {
          case INT16, INT32 -> "int";
          case INT64 -> "long";
          default -> type.kind().name().toLowerCase(Locale.ROOT);
        });
    if (type.kind() == FieldType.Kind.INT16) {
      schema.put("connect.type", "int16");
    }
    boolean ofConnect = type.name().contains(".");
    if (ofConnect) {
      schema.put("connect.version", 1).put("connect.name", type.name());
      if (!type.parameters().isEmpty()) {
        type.parameters().forEach(schema.putObject("connect.parameters")::put);
      }
    }
    String logical = ofConnect ? AVRO_LOGICAL.getOrDefault(type.name(), "") : type.name();
    if (!logical.isEmpty()) {
      schema.put("logicalType", logical);
    }
    if (logical.equals("decimal")) {
      schema
          .put(
              "precision",
              Integer.parseInt(
                  type.parameters().getOrDefault("connect.decimal.precision", DEFAULT_PRECISION)))
          .put("scale", Integer.parseInt(type.parameters().getOrDefault("scale", "0")));
    }
    return schema.size() == 1 ? schema.get("type") : schema;
  }

  private static String avroName(String name) {
    return name.replaceAll("\\W", "_").replaceFirst("^(?=\\d|$)", "_");
  }
}
