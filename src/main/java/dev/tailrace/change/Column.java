package dev.tailrace.change;

import org.jspecify.annotations.Nullable;

/// @param type the database's name for the type, such as `numeric(10,2)`
/// @param number the database's own, which survives a rename, or 0 if it is not known
/// @param logged false if the log never holds its values
/// @param filledWith the text of the default that adding it gave to the rows of that time
/// @param required whether every row has a value in it
public record Column(
    String name,
    String type,
    ValueCodec codec,
    int number,
    boolean logged,
    @Nullable String filledWith,
    boolean required) {
  public Column(String name, String type, ValueCodec codec) {
    this(name, type, codec, 0, true, null, false);
  }
}
