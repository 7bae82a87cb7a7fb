package dev.tailrace.destination;

import dev.tailrace.change.Credential;
import dev.tailrace.event.EventBatch;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.core.Vertx;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// One attempt to deliver. Once a batch has failed, the channel delivers nothing more: sending the
/// unacknowledged batches again on a new one then keeps first deliveries in order.
public interface Channel extends AutoCloseable {

  /// What the destination has acknowledged of one batch.
  ///
  /// @param refusals the events that it refused for good, if the [Terms] let those be set aside
  record Receipt(long events, long bytes, List<Refusal> refusals) {}

  /// @param index the event's place in its batch, from 0
  record Refusal(int index, String reason) {}

  /// What a channel is opened with. It is closed and opened anew when the credential changes.
  ///
  /// @param setAside whether an event that is refused for good is listed in its batch's receipt
  ///   while the others go on. Otherwise it fails the batch, and no later event with its key is
  ///   sent.
  /// @param writer for an exactly-once group, a name that each of its owners has, and nobody else
  record Terms(
      Vertx vertx, @Nullable Credential credential, boolean setAside, @Nullable String writer) {
    public Terms(Vertx vertx, @Nullable Credential credential, boolean setAside) {
      this(vertx, credential, setAside, null);
    }
  }

  /// Completes when the destination has answered, so that an idle group can report a dead one.
  default Uni<Void> probe() {
    return Uni.createFrom().voidItem();
  }

  /// Sends a batch after those sent before, without blocking. Receipts may come in any order.
  ///
  /// @return fails with a [dev.tailrace.change.Failure] that says whether a retry can help
  Uni<Receipt> send(EventBatch batch);

  /// Why events may not be getting through, for when a receipt is overdue.
  String diagnose();

  /// Abandons what has not been acknowledged.
  @Override
  void close();
}
