package dev.tailrace.change;

/// A committed transaction. All its changes share one instance.
///
/// @param id the database's own number for it
/// @param commitMicros the commit time, in microseconds since 1970
public record Transaction(int epoch, long commit, long id, long commitMicros) {
  /// For a change that is in no log.
  public static final Transaction NONE = new Transaction(0, 0, 0, 0);
}
