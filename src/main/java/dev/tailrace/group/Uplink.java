package dev.tailrace.group;

import dev.tailrace.capture.Backoff;
import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.destination.Channel;
import dev.tailrace.monitor.GroupStatus;
import io.vertx.mutiny.core.Vertx;
import java.time.Instant;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/// Keeps a group connected to its destination: opens a [Link], replaces one that has failed or
/// whose credential has changed, and reports trouble. It belongs to the group's own thread.
final class Uplink {

  private final Vertx vertx;
  private final Inbox inbox;
  private final GroupStatus status;
  private final Supplier<String> writerName;
  private final Backoff backoff = new Backoff();
  private @Nullable Link link;
  private Instant nextTry = Instant.MIN;
  private boolean troubled;

  /// @param writerName fails for a deposed owner, which therefore cannot fence its successor
  Uplink(Vertx vertx, Inbox inbox, GroupStatus status, Supplier<String> writerName) {
    this.writerName = writerName;
    this.vertx = vertx;
    this.inbox = inbox;
    this.status = status;
  }

  @Nullable Link link() {
    return link;
  }

  /// Whether the destination has failed, and has not been seen to work since.
  boolean isTroubled() {
    return troubled;
  }

  /// Throws the failure that has ended the link, or that keeps one from being opened.
  void maintain() {
    if (link == null) {
      if (nextTry.isBefore(Instant.now())) {
        open();
      }
      return;
    }
    Throwable failure;
    boolean overdue;
    boolean works;
    synchronized (inbox) {
      failure = link.failure();
      overdue = link.isOverdue();
      // Some destinations answer a probe and fail every event.
      works =
          link.hasAcknowledged()
              || (link.isUsable() && status.lagSeconds() == 0 && status.backlog().events() == 0);
    }
    if (failure != null) {
      throw failure instanceof RuntimeException known ? known : new IllegalStateException(failure);
    }
    if (!Objects.equals(link.credential, credential())) {
      close();
      open();
    } else if (overdue && status.condition().problem().isEmpty()) {
      troubled = true;
      status.condition().report(Failure.passing(link.diagnose()));
    } else if (!overdue && works) {
      troubled = false;
      backoff.reset();
    }
  }

  /// Closes the link, and waits a while before the next.
  void fail() {
    troubled = true;
    nextTry = Instant.now().plus(backoff.next());
    close();
  }

  void close() {
    if (link != null) {
      inbox.update(() -> inbox.direct = null);
      link.close();
      link = null;
    }
  }

  private void open() {
    GroupDefinition group = inbox.events().group();
    var terms =
        new Channel.Terms(
            vertx,
            credential(),
            group.onRefusal() == GroupDefinition.OnRefusal.DEAD_LETTER,
            group.events().exactlyOnce ? writerName.get() : null);
    link = new Link(group.destination(), terms, inbox, status);
    link.probe();
  }

  private @Nullable Credential credential() {
    GroupEvents events = inbox.events();
    return events.group().credential() instanceof String name
        ? events.credentials().get(name)
        : null;
  }
}
