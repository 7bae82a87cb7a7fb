package dev.tailrace.bench;

import dev.tailrace.testing.Json;
import dev.tailrace.testing.RegistryStandIn;
import org.apache.avro.generic.GenericRecord;

/// `format: avro` with a registry.
record RegistryForm(RegistryStandIn registry) implements Form {
  @Override
  public Event parse(byte[] value) {
    GenericRecord change = registry.read(value);
    char operation = change.get("operation").toString().replace("SNAPSHOT", "INSERT").charAt(0);
    return new Event(
        operation, Json.parse(change.get(operation == 'D' ? "before" : "after").toString()), null);
  }

  @Override
  public boolean writesPlainly(String type) {
    return type.matches("bigint|integer|smallint|text|boolean|uuid");
  }
}
