package dev.tailrace.capture;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableReader;
import dev.tailrace.store.Ownership;
import dev.tailrace.store.SnapshotStore;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Works through a source's snapshots, one table at a time, for the length of one connection to its
/// log.
final class Snapshots {
  private static final Duration IDLE = Duration.ofSeconds(5);
  private static final Duration SOON = Duration.ofMillis(200);

  /// How long a snapshot waits for its consumer before another gets a turn.
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  private record Unsaved(
      String consumer, SnapshotStore.Progress progress, @Nullable Checkpoint end) {}

  private final SnapshotDesk desk;
  private final SourceLog log;
  private final StoredTables tables;
  private final FanOut fanOut;
  private final Splice splice;
  private final Checkpointer checkpointer;
  private final Ownership owner;
  private final Map<Long, TableSnapshot> begun = new HashMap<>();
  private final List<Unsaved> unsaved = new ArrayList<>();
  private final Set<Long> noted = new HashSet<>();
  private boolean caughtUp;

  Snapshots(
      SnapshotDesk desk,
      SourceLog log,
      StoredTables tables,
      FanOut fanOut,
      Splice splice,
      Checkpointer checkpointer,
      Ownership owner) {
    this.desk = desk;
    this.log = log;
    this.tables = tables;
    this.fanOut = fanOut;
    this.splice = splice;
    this.checkpointer = checkpointer;
    this.owner = owner;
  }

  /// Sends what can be sent now, and returns the time until the next round.
  Duration round() {
    saveDelivered();
    // An earlier connection's last chunk would make what is read here out of date.
    if (fanOut.routes().consumers.values().stream().anyMatch(ChangeConsumer::isStoringProgress)) {
      return SOON;
    }
    List<SnapshotStore.Request> pending = desk.store.pending();
    Set<Long> wanted = pending.stream().map(SnapshotStore.Request::id).collect(Collectors.toSet());
    List.copyOf(begun.keySet()).stream().filter(id -> !wanted.contains(id)).forEach(this::forget);
    Duration rest = pending.isEmpty() ? IDLE : SOON;
    caughtUp = false;
    try (TableReader reader = log.tables()) {
      for (SnapshotStore.Request request : pending) {
        TableSnapshot snapshot = begun.computeIfAbsent(request.id(), _ -> begin(request));
        try {
          if (!snapshot.isDone() && hasRoom(request) && !send(snapshot, reader)) {
            continue;
          }
        } catch (Failure failure) {
          reader.close();
          fail(request, failure);
          if (consumer(request) instanceof ChangeConsumer consumer && consumer.isExactlyOnce()) {
            forget(request.id()); // Only the store knows whether its last chunk counts.
          }
          rest = PATIENCE;
        }
        snapshot.unwatch();
      }
    }
    return rest;
  }

  private TableSnapshot begin(SnapshotStore.Request request) {
    return new TableSnapshot(
        request,
        desk,
        splice,
        (progress, end) -> {
          unsaved.add(new Unsaved(request.subscription().consumer(), progress, end));
          saveDelivered();
          return begun.containsKey(request.id())
              && consumer(request) instanceof ChangeConsumer consumer
              && consumer.isDelivering();
        });
  }

  /// Returns false if it has to wait for the transactions that are open on the table.
  private boolean send(TableSnapshot snapshot, TableReader reader) {
    while (!snapshot.isDone()
        && begun.containsKey(snapshot.request.id())
        && awaitRoom(snapshot.request)) {
      if (!snapshot.isWatched(reader)) {
        if (noted.add(snapshot.request.id())) {
          desk.store.note(
              snapshot.request.id(),
              "It waits for the transactions that are open on the table.",
              false);
        }
        return false;
      }
      if (!caughtUp) {
        // So that no scan holds its table while the log is read up to now.
        splice.mark(reader).get().close();
        caughtUp = true;
      }
      if (consumer(snapshot.request) instanceof ChangeConsumer consumer
          && !snapshot.sendChunk(reader, consumer)) {
        reader.close();
        snapshot.unwatch();
      }
    }
    return true;
  }

  private void forget(long id) {
    noted.remove(id);
    if (begun.remove(id) instanceof TableSnapshot snapshot) {
      snapshot.unwatch();
    }
  }

  private boolean awaitRoom(SnapshotStore.Request request) {
    Instant patientUntil = Instant.now().plus(PATIENCE);
    while (!hasRoom(request)) {
      if (patientUntil.isBefore(Instant.now())) {
        return false;
      }
      LockSupport.parkNanos(Duration.ofMillis(1).toNanos());
    }
    return true;
  }

  private boolean hasRoom(SnapshotStore.Request request) {
    return consumer(request) instanceof ChangeConsumer consumer
        && consumer.keepsUp()
        && tables
            .find(request.subscription().tableId())
            .filter(table ->
                table.membership() != 0 && table.names().anyMatch(consumer.tables()::matches))
            .isPresent();
  }

  private void fail(SnapshotStore.Request request, Failure failure) {
    desk.store.note(request.id(), failure.getMessage(), failure.kind() == Failure.Kind.INVALID);
    if (failure.kind() == Failure.Kind.REFUSED
        && consumer(request) instanceof ChangeConsumer consumer) {
      consumer.stop(failure);
    }
  }

  private @Nullable ChangeConsumer consumer(SnapshotStore.Request request) {
    return fanOut.routes().consumers.get(request.subscription().consumer());
  }

  /// Progress is stored after the checkpoint that covers it, so that no change from before a
  /// finished chunk is sent again after it.
  private void saveDelivered() {
    var latest = new LinkedHashMap<Long, Unsaved>();
    for (Unsaved each : unsaved) {
      if (each.end() == null || checkpointer.hasStored(each.consumer(), each.end())) {
        latest.put(each.progress().id(), each);
      }
    }
    latest.forEach((id, each) -> {
      if (!desk.store.save(owner, each.progress())) {
        forget(id);
      }
    });
    // Each snapshot's entries are in order, so its latest stands for those before it.
    unsaved.removeIf(each -> {
      long id = each.progress().id();
      boolean saved = latest.containsKey(id);
      latest.remove(id, each);
      return saved || !begun.containsKey(id);
    });
  }
}
