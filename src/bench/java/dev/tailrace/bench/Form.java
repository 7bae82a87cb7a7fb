package dev.tailrace.bench;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Instant;

/// A layout of events.
interface Form {
  /// @param row the new row, or the old one of a delete
  /// @param committed null if the value does not say
  record Event(char operation, JsonNode row, Instant committed) {}

  Event parse(byte[] value);

  /// Whether it has values of this type as Tailrace's documentation describes them.
  boolean writesPlainly(String type);
}
