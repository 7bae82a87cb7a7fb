package dev.tailrace.stream;

/// What only the replica that runs a source can do for its streams.
public interface SourceFeeds {
  enum Freshness {
    CURRENT,
    /// The budget is spent. Its streams can still be consumed, which is what makes room.
    HELD,
    BEHIND
  }

  /// A stream to make.
  ///
  /// @param view as an SQL literal
  /// @param options the arguments of `tailrace.create_stream` after the tracked table, as SQL
  record Plan(
      String schema, String table, boolean atHome, boolean withRows, String view, String options) {}

  /// Waits until the source's streams show all that has been committed so far, or cannot.
  Freshness catchUp(String source);

  /// Returns once every later commit to the table will be in the stream.
  void make(String source, Plan plan);
}
