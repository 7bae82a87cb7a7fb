package dev.tailrace.change;

import org.jspecify.annotations.Nullable;

/// Reads one type from the bytes that a source sent. It is chosen once per table schema.
@FunctionalInterface
public interface ValueCodec {

  void write(byte[] bytes, int start, int end, ValueWriter out);

  /// For another database's type, PostgreSQL's name for the one that holds the same values.
  default @Nullable String postgresType() {
    return null;
  }
}
