package dev.tailrace.event;

import dev.tailrace.settings.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What makes a group's messages plain records, and not CloudEvents: Debezium's format, flat rows,
/// a registry.
record RecordOptions(
    @Nullable DebeziumOptions debezium, Flat flat, @Nullable SchemaRegistry registry) {
  enum Flat {
    NO,
    /// The new row, or a tombstone.
    ROWS,
    /// The new row or the deleted one, with `__deleted`.
    MARKED
  }

  /// Null if the group has none of them.
  ///
  /// @param kafka whether its destination has Kafka's keys and tombstones
  static @Nullable RecordOptions read(Settings group, Format format, boolean kafka) {
    Settings flatness = group.get("flat");
    Settings registry = group.get("registry");
    Flat flat =
        flatness.text("").equalsIgnoreCase("marked")
            ? Flat.MARKED
            : flatness.flag(false) ? Flat.ROWS : Flat.NO;
    if (format != Format.DEBEZIUM && !group.get("debezium").isAbsent()) {
      throw group.get("debezium").invalid("This key applies only to format: debezium.");
    }
    if (!registry.isAbsent() && (!kafka || (format != Format.AVRO && format != Format.DEBEZIUM))) {
      throw registry.invalid("A registry is for the formats avro and debezium, on Kafka.");
    }
    if (flat != Flat.NO && (format.isCes() || (format == Format.AVRO && registry.isAbsent()))) {
      throw flatness.invalid(
          "Flat rows are for the formats json and debezium, and for avro with a registry, which has their schemas.");
    }
    if (flat == Flat.ROWS && !kafka) {
      throw flatness.invalid(
          "A delete would be a tombstone, which only Kafka has. Write flat: marked.");
    }
    if (format != Format.DEBEZIUM && flat == Flat.NO && registry.isAbsent()) {
      return null;
    }
    for (String key : List.of("mode", "segments", "max-message-kb", "outbox", "messages")) {
      if (!group.get(key).isAbsent()) {
        throw group
            .get(key)
            .invalid(
                "This key is for CloudEvents, so it goes with none of format: debezium, flat and registry.");
      }
    }
    DebeziumOptions debezium =
        format == Format.DEBEZIUM ? DebeziumOptions.read(group.get("debezium")) : null;
    if (debezium != null
        && !registry.isAbsent()
        && (debezium.keySchema() || debezium.valueSchema())) {
      throw registry.invalid("With a registry, no message has its schema inline.");
    }
    return new RecordOptions(
        debezium, flat, registry.isAbsent() ? null : new SchemaRegistry(registry));
  }
}
