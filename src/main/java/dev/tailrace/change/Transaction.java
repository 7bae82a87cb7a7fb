package dev.tailrace.change;

import org.jspecify.annotations.Nullable;

/// A committed transaction. All its changes share one instance.
///
/// @param id the database's own number for it
/// @param commitMicros the commit time, in microseconds since 1970
/// @param place the source's own spelling of where it is in the log, if `commit` is not that
public record Transaction(
    int epoch, long commit, long id, long commitMicros, @Nullable String place) {
  /// For a change that is in no log.
  public static final Transaction NONE = new Transaction(0, 0, 0, 0);

  public Transaction(int epoch, long commit, long id, long commitMicros) {
    this(epoch, commit, id, commitMicros, null);
  }

  /// The same, with a [#place].
  public Transaction at(String spelling) {
    return new Transaction(epoch, commit, id, commitMicros, spelling);
  }
}
