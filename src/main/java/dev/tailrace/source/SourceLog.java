package dev.tailrace.source;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;

/// What Tailrace sets up in a source so that its changes are kept until they are confirmed.
public interface SourceLog {

  /// The one obstacle to streams that is known before a table is captured.
  String ROW_SECURITY = "its table has row-level security, which a stream would bypass";

  /// Where a log that has just been opened starts.
  ///
  /// @param history what the log needs beside a position to go on from it, in its own terms: the
  ///   server's line of history, or a bookmark
  /// @param micros the server's clock, which no earlier commit is ahead of
  record Start(String history, long commit, long micros) {}

  /// @param furthest how far the log has been read before, whether or not that was checkpointed
  record Resume(String history, Checkpoint checkpoint, long furthest) {}

  /// @param waiting the tables whose changes are not yet sure to be logged
  /// @param warnings what a user should know, given again on every pass while it holds
  record Coverage(List<TableName> waiting, List<String> warnings) {}

  /// Fails unless the database has room for a new log, and the login may make and read it. Changes
  /// nothing.
  void checkRoom();

  /// Fails unless every selected table is captured already, or can be. Changes nothing.
  ///
  /// @param strict whether that goes for a table that only a wildcard selects
  void checkTables(TableSelection selection, boolean strict);

  boolean isRead();

  /// Fails while someone else reads the log.
  void requireUnread();

  /// Creates the log. One that is there and sound is kept, with the changes that it holds.
  Start open();

  /// Fails with a gap unless the log still holds every change after `commit`.
  ///
  /// @param furthest how far the log was read, whether or not that was checkpointed
  /// @return the present line of history, which a clean failover continues
  String verify(String history, long commit, long furthest);

  /// What is wrong or unwise in the server and the selected tables. Changes nothing.
  List<Finding> examine(TableSelection selection);

  /// Why some tables are not being captured, while the others are. It never waits.
  default List<String> problems() {
    return List.of();
  }

  /// Of some tables, those of which the log omits some changes as a rule, each with the reason.
  default Map<TableName, String> incomplete(Predicate<TableName> tables) {
    return Map.of();
  }

  /// Fails unless a text is one condition on a table.
  void checkCondition(long table, String condition);

  /// A reader, which connects only when it is used.
  TableReader tables();

  /// Takes the next steps towards logging the selected tables, and waits for no transaction. Fails
  /// with a gap if the logging of a captured table was interrupted.
  Coverage cover(TableSelection selection);

  /// Stops logging the tables that are no longer selected, and restores their settings.
  ///
  /// @return false if a table was locked, so that the call has to be repeated
  boolean release(TableSelection selection);

  /// Removes the log, and restores every table's settings.
  ///
  /// @return false if the log or a table was in use, so that the call has to be repeated
  boolean drop();

  /// A position that no commit so far is after.
  long end();

  /// The same, and one that the reader soon passes, also for commits that did not wait for the
  /// disk.
  long flush();

  OptionalLong idOf(TableName table);

  /// A table as its next change would describe it, unless it has been dropped.
  Optional<TableSchema> describe(long table);

  /// Has the log keep the rows that a TRUNCATE removes from these tables, and from no others. See
  /// [TruncatedRows].
  TruncatedRows.Keeping keepTruncatedRows(Set<Long> tables);

  /// Why the log does not give whole rows of each of these tables that it may show to anyone.
  Map<Long, String> obstaclesToStreams(Set<Long> tables);

  /// How much log the database keeps for Tailrace's sake.
  long retainedBytes();

  /// Starts to read. Changes at or before the checkpoint may come again.
  LogReader read(Resume from);
}
