package dev.tailrace.diff;

import dev.tailrace.change.Rejection;
import dev.tailrace.change.Signal;
import dev.tailrace.group.GroupInlet;
import dev.tailrace.group.Registry;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.settings.Settings;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/// Diffs that the service runs. Each method waits, and is for a virtual thread.
public final class DiffJobs implements DiffStarts, AutoCloseable {
  private static final Duration CLOSING = Duration.ofSeconds(5);

  private final Vertx vertx;
  private final Registry registry;
  private final DiffJobStore store;
  private final DiffJobSides sides;
  private final Map<DiffJob, Signal> running = new ConcurrentHashMap<>();

  /// @param sqlLogin the home database, under the login that users' SQL runs as
  public DiffJobs(Vertx vertx, Registry registry, PostgresUrl sqlLogin) {
    this.vertx = vertx;
    this.registry = registry;
    this.store = new DiffJobStore(registry.home().database());
    this.sides = new DiffJobSides(vertx, registry, sqlLogin);
  }

  /// Refuses a faulty request, and returns the group that it names.
  public Optional<String> check(Settings settings) {
    return DiffJobRequest.read(settings, registry).goal()
            instanceof DiffJobRequest.Goal.Send(String group)
        ? Optional.of(group)
        : Optional.empty();
  }

  @Override
  public DiffJobReport start(Settings settings) {
    DiffJobRequest request = DiffJobRequest.read(settings, registry);
    DiffJobReport added = store.add(request.shown());
    var job = new DiffJob(added.id(), request, store);
    var over = new Signal();
    running.put(job, over);
    Thread.startVirtualThread(() -> {
      try {
        job.run(vertx, sides, new GroupInlet(registry));
      } finally {
        running.remove(job);
        over.raise();
      }
    });
    return added;
  }

  public List<DiffJobReport> list() {
    return store.list();
  }

  public DiffJobReport get(long id) {
    return store.get(id);
  }

  /// A job's changes as lines of JSON, or its script, in pieces that are read as they are asked
  /// for.
  public Stream<byte[]> output(DiffJobReport job) {
    if (!job.state().equals("done")) {
      throw Rejection.conflict(
          "id",
          "The diff %d %s."
              .formatted(job.id(), job.problem() == null ? "is still running" : "has failed"));
    }
    if (store.piece(job.id(), 0).isEmpty()) {
      throw Rejection.conflict(
          "id",
          "The diff %d has applied or sent its changes, and keeps only their counts."
              .formatted(job.id()));
    }
    return Stream.iterate(0, piece -> piece + 1)
        .map(piece -> store.piece(job.id(), piece))
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow);
  }

  /// If it is running, its instance cancels it within a second.
  public void delete(long id) {
    store.delete(id);
  }

  @Override
  public void close() {
    running.keySet().forEach(DiffJob::cancel);
    running.values().forEach(over -> over.await(CLOSING));
  }
}
