package dev.tailrace.capture;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableSchema;
import dev.tailrace.source.TableRegistry;
import io.smallrye.mutiny.Uni;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Gives each consumer the changes that it selects and has not had, and knows how far all have
/// come. It outlives a connection to the source, so reading the log again sends nothing twice.
final class FanOut {

  /// @param slowest the gap-free prefix: every consumer has made everything up to it durable
  /// @param durable how far each consumer's own changes are durable
  record Progress(Checkpoint slowest, Map<String, Checkpoint> durable) {}

  /// Takes one connection's batches.
  interface Entrance {
    /// Completes when every consumer that has a share in the batch has taken it.
    ///
    /// @param only the one consumer that it is for, or null for all. Unless it is a snapshot's,
    ///   that consumer gets it whatever its tables are.
    Uni<Void> offer(ChangeBatch batch, @Nullable String only);
  }

  /// A batch that consumers may still hold in memory.
  private record Pin(Checkpoint end, long bytes, List<Lane> lanes) {}

  /// Each consumer bounds what it holds. This bounds what thousands of them hold together.
  private static final long MAX_PINNED_BYTES = 24 << 20;

  private static final Duration PIN_POLL = Duration.ofMillis(2);
  private static final Checkpoint NOWHERE = new Checkpoint(new Position(0, 0, 0), 0);

  private final TableRegistry registry;
  private final Map<ChangeConsumer, Lane> lanes = new LinkedHashMap<>();
  private final Set<Lane> rewound = new HashSet<>();
  private final Deque<Pin> pins = new ArrayDeque<>();
  private long pinnedBytes;
  private Routes routes;
  private Checkpoint read = NOWHERE;
  private int connection;

  FanOut(TableRegistry registry) {
    this.registry = registry;
    this.routes = new Routes(0, List.of(), registry);
  }

  /// A new consumer starts where the reader is.
  synchronized void attach(List<? extends ChangeConsumer> consumers) {
    consumers.forEach(consumer -> lanes.computeIfAbsent(consumer, _ -> new Lane(consumer, read)));
    reroute();
  }

  synchronized void detach(ChangeConsumer consumer) {
    rewound.remove(lanes.remove(consumer));
    reroute();
  }

  synchronized void reselect(Runnable change) {
    change.run();
    reroute();
  }

  synchronized Routes routes() {
    return routes;
  }

  /// The furthest that the log has been read in an epoch, or 0.
  synchronized long furthest(int epoch) {
    return read.position().epoch() == epoch ? read.position().commit() : 0;
  }

  /// Prepares for a new connection.
  synchronized Entrance resume(Checkpoint source, Map<String, Checkpoint> consumers) {
    for (Lane lane : lanes.values()) {
      if (lane.consumer.resume()) {
        lane.rewind(read);
        rewound.add(lane);
      }
      // What is outstanding from before a gap still has to be delivered before it counts as done.
      if (read.equals(NOWHERE) || read.position().epoch() == source.position().epoch()) {
        lane.skipTo(consumers.getOrDefault(lane.consumer.name(), source).orLater(source));
      }
    }
    read = read.orLater(source);
    pins.clear();
    pinnedBytes = 0;
    int current = ++connection;
    return (batch, only) -> offer(batch, only, current);
  }

  /// Whether a consumer waits for the log to be read again.
  synchronized boolean needsRereading() {
    return lanes.keySet().stream()
        .anyMatch(consumer -> consumer.intake() == ChangeConsumer.Intake.WAITING);
  }

  synchronized Progress progress() {
    Checkpoint slowest = read;
    var durable = new HashMap<String, Checkpoint>();
    for (Lane lane : lanes.values()) {
      slowest = slowest.orEarlier(lane.position(read));
      durable.put(lane.consumer.name(), lane.durable());
    }
    return new Progress(slowest, durable);
  }

  /// Whether the consumer has made durable every change that was committed before a position.
  synchronized boolean hasPassed(ChangeConsumer consumer, long commit) {
    return requireNonNull(lanes.get(consumer)).position(read).position().commit() >= commit;
  }

  /// Takes no more from this connection, not even a batch that is on its way in.
  synchronized Uni<Void> drained() {
    connection++;
    return all(lanes.keySet().stream().map(ChangeConsumer::drained).toList());
  }

  private void reroute() {
    routes = new Routes(routes.version + 1, lanes.values(), registry);
  }

  private Uni<Void> offer(ChangeBatch batch, @Nullable String only, int from) {
    Routes used = routes();
    Map<Lane, List<Change>> shares =
        only == null || batch.snapshot() ? split(batch, used) : whole(batch);
    shares.keySet().removeIf(lane -> only != null && !only.equals(lane.consumer.name()));
    return all(shares.keySet().stream().map(lane -> lane.consumer.room()).toList())
        .chain(this::memory)
        .chain(() ->
            handOver(batch, shares, used, from)
                ? Uni.createFrom().voidItem()
                : offer(batch, only, from));
  }

  private static Uni<Void> all(List<Uni<Void>> waits) {
    return switch (waits.size()) {
      case 0 -> Uni.createFrom().voidItem();
      case 1 -> waits.getFirst();
      default -> Uni.join().all(waits).andFailFast().replaceWithVoid();
    };
  }

  private synchronized Uni<Void> memory() {
    while (pins.peek() instanceof Pin oldest
        && oldest.lanes().stream().noneMatch(lane -> lane.stillNeeds(oldest.end()))) {
      pinnedBytes -= pins.remove().bytes();
    }
    if (pinnedBytes >= MAX_PINNED_BYTES) {
      // One slow consumer's old batch must not make the newer ones count.
      pins.removeIf(pin -> pin.lanes().stream().noneMatch(lane -> lane.stillNeeds(pin.end())));
      pinnedBytes = pins.stream().mapToLong(Pin::bytes).sum();
    }
    Uni<Void> now = Uni.createFrom().voidItem();
    return pinnedBytes < MAX_PINNED_BYTES
        ? now
        : now.onItem().delayIt().by(PIN_POLL).chain(this::memory);
  }

  private synchronized Map<Lane, List<Change>> whole(ChangeBatch batch) {
    var shares = new HashMap<Lane, List<Change>>();
    lanes.values().forEach(lane -> shares.put(lane, batch.changes()));
    return shares;
  }

  private static Map<Lane, List<Change>> split(ChangeBatch batch, Routes routes) {
    var shares = new HashMap<Lane, List<Change>>();
    List<Change> changes = batch.changes();
    int start = 0;
    while (start < changes.size()) {
      TableSchema table = changes.get(start).table();
      int end = start + 1;
      while (end < changes.size() && changes.get(end).table().equals(table)) {
        end++;
      }
      for (Lane lane : routes.lanesFor(table)) {
        shares.computeIfAbsent(lane, _ -> new ArrayList<>()).addAll(changes.subList(start, end));
      }
      start = end;
    }
    return shares;
  }

  /// Returns false if the consumers have changed since the batch was split.
  private synchronized boolean handOver(
      ChangeBatch batch, Map<Lane, List<Change>> shares, Routes used, int from) {
    if (from != connection || used.version != routes.version) {
      return from != connection;
    }
    shares.replaceAll((lane, changes) -> after(lane.seen(read), changes));
    shares.values().removeIf(List::isEmpty);
    shares.forEach((lane, changes) -> lane.offer(batch.with(changes), read));
    if (!shares.isEmpty()) {
      pins.add(new Pin(batch.end(), batch.bytes(), List.copyOf(shares.keySet())));
      pinnedBytes += batch.bytes();
    }
    read = read.orLater(batch.end());
    rewound.removeIf(lane -> lane.catchUp(batch.end(), read));
    routes.followers.forEach(
        follower -> follower.passed(requireNonNull(lanes.get(follower)).seen(read)));
    return true;
  }

  private static List<Change> after(Checkpoint seen, List<Change> changes) {
    int first = 0;
    while (first < changes.size() && !changes.get(first).position().isAfter(seen.position())) {
      if (changes.get(first).transaction().commitMicros() > seen.latestCommitMicros()) {
        throw Failure.gap(
            "The log has new changes at positions that were delivered before. The database was"
                + " restored, and changes that were delivered are undone.");
      }
      first++;
    }
    return changes.subList(first, changes.size());
  }
}
