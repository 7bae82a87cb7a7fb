package dev.tailrace.change;

import static java.util.Objects.requireNonNullElse;

import org.jspecify.annotations.Nullable;

/// @param type the database's name for the type, such as `numeric(10,2)`
/// @param number the database's own, which survives a rename, or 0 if it is not known
/// @param logged false if the log never holds its values
/// @param filledWith the text of the default that adding it gave to the rows of that time
/// @param required whether every row has a value in it
/// @param computed whether its default calls a function
public record Column(
    String name,
    String type,
    ValueCodec codec,
    int number,
    boolean logged,
    @Nullable String filledWith,
    boolean required,
    boolean computed) {
  public Column(
      String name,
      String type,
      ValueCodec codec,
      int number,
      boolean logged,
      @Nullable String filledWith,
      boolean required) {
    this(name, type, codec, number, logged, filledWith, required, false);
  }

  /// Its type, or for another database's the one of PostgreSQL's that holds the same values.
  public String postgresType() {
    return requireNonNullElse(codec.postgresType(), type);
  }

  public Column(String name, String type, ValueCodec codec) {
    this(name, type, codec, 0, true, null, false);
  }
}
