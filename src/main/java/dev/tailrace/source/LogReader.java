package dev.tailrace.source;

import dev.tailrace.change.ChangeBatch;
import io.smallrye.mutiny.Multi;
import java.util.Optional;

/// One connection to a source's log.
public interface LogReader extends AutoCloseable {

  /// The log in commit order, for one subscriber. The socket is read only on its demand.
  Multi<ChangeBatch> changes();

  /// A new history to store with a checkpoint, if the log cannot find its place by a position
  /// alone. It is asked for rising positions.
  default Optional<String> bookmark(long commit) {
    return Optional.empty();
  }

  /// Lets the database discard the transactions that committed before `commit`.
  void confirm(long commit);

  /// Fails if the connection has ended, or has to end for the server's sake. To be called every few
  /// seconds, also while there is no demand.
  void inspect();

  @Override
  void close();
}
