package dev.tailrace.capture;

import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableSelection;
import dev.tailrace.store.SnapshotStore;
import io.smallrye.mutiny.Uni;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/// Something that takes a source's changes and makes them durable. No method may block.
public interface ChangeConsumer {

  enum Intake {
    /// It keeps what it is given.
    OPEN,
    /// It has let go of all that is not durable, and keeps nothing. The source's log is held.
    HOLDING,
    /// As [#HOLDING], but it could go on if the log were read again.
    WAITING
  }

  /// Names its checkpoint, so it is unique within the source and survives a restart.
  String name();

  TableSelection tables();

  /// The log is about to be read from the checkpoint, perhaps after another owner has had the
  /// source.
  ///
  /// @return whether it was [Intake#WAITING], and so needs everything after [#durable] again
  boolean resume();

  Intake intake();

  /// Whether it starts each of its tables with a snapshot.
  boolean wantsExistingRows();

  /// Whether it takes a table of which the log omits some changes.
  default boolean acceptsOmissions() {
    return true;
  }

  /// Whether it must not be sent a snapshot's rows again after a crash. They would come at new
  /// positions, so it could not tell.
  default boolean isExactlyOnce() {
    return false;
  }

  /// Asks that the next batch of a snapshot be stored in one transaction with this progress, before
  /// any of it is sent. Null withdraws that.
  default void storeWithNextRows(SnapshotStore.@Nullable Progress progress) {}

  /// Whether it holds progress that it has yet to store.
  default boolean isStoringProgress() {
    return false;
  }

  /// Whether it stored that batch, and did not let go of it for want of room.
  default boolean hasStored(SnapshotStore.Progress progress) {
    return false;
  }

  /// False while it is paused, stopped or failing.
  boolean isDelivering();

  /// Whether it delivers what it is given and has room to spare, so that a snapshot may add to
  /// that.
  boolean keepsUp();

  /// Stops delivering, because something that it needs cannot be had.
  void stop(Failure reason);

  /// Completes when the consumer can take another batch. Until then the log is not read.
  Uni<Void> room();

  /// Takes changes to its own tables, in commit order, none of which it has kept before.
  void accept(ChangeBatch batch);

  /// The end of the last batch that is durable, along with all before it.
  Optional<Checkpoint> durable();

  /// Completes when waiting longer would make nothing more durable.
  Uni<Void> drained();
}
