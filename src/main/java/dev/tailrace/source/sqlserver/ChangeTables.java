package dev.tailrace.source.sqlserver;

import dev.tailrace.source.relay.Line;
import java.util.List;
import java.util.Optional;

/// What the schema `cdc` answers. The scan knows the server through this alone, so that it can be
/// tested where there is none.
interface ChangeTables {
  /// The rows of a change table that one query asks for.
  sealed interface Span {
    /// Those that committed from `first` up to, and not at, `end`.
    record Between(Lsn first, Lsn end) implements Span {}

    /// Those after a row in its own transaction. Asking for them apart keeps each query one index
    /// seek.
    record RestOf(ChangeRow row) implements Span {}
  }

  /// @param more whether the span may have further rows
  record Page(List<ChangeRow> rows, boolean more) {}

  /// What the capture job has done, in milliseconds of the server's local clock. Zero is never.
  ///
  /// @param captured when the last transaction that it has stored committed
  /// @param active when a scan last ended without error, or now if one is running
  /// @param emptyStart when the last scan that found nothing began
  /// @param emptyEnd when that ended
  record Activity(long now, long captured, long active, long emptyStart, long emptyEnd) {}

  Line line();

  List<Commit> commitsAfter(Lsn lsn, int limit);

  Optional<Commit> commitAt(Lsn lsn);

  Optional<Commit> lastCommit();

  /// The commits after one LSN and up to another, without those that are idle.
  long count(Lsn after, Lsn last);

  /// Those that have a low end, the oldest first.
  List<Instance> instances();

  /// The same object for as long as the instance's version stays.
  Layout layout(Instance instance);

  /// In [ChangeRow#ORDER]. Only the last row takes the page beyond `bytes`.
  Page changes(Instance instance, Span span, long bytes);

  Activity activity();
}
