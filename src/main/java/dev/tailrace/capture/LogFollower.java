package dev.tailrace.capture;

import dev.tailrace.change.Checkpoint;

/// A consumer that has to know where transactions end, and that asks for its own snapshots.
public interface LogFollower extends ChangeConsumer {
  /// It has been offered every change up to here. Called for each batch, whoever its changes are
  /// for.
  void passed(Checkpoint end);

  /// Rows have come to or gone from a table with no change in the log. It may wait, and is called
  /// again if it fails.
  void lostRows(long table, String what);
}
