package dev.tailrace.service;

import dev.tailrace.diff.DiffJobs;
import dev.tailrace.group.Declarations;
import dev.tailrace.group.Registry;
import dev.tailrace.monitor.Monitor;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.stream.Feeds;
import dev.tailrace.stream.SqlSessions;
import dev.tailrace.stream.StreamOperations;
import dev.tailrace.task.Scheduler;
import dev.tailrace.task.TaskOperations;
import io.vertx.mutiny.core.Vertx;
import org.jspecify.annotations.Nullable;

/// One running service. Its fronts call the operations that it holds.
public final class Instance implements AutoCloseable {
  private final Registry registry;
  private final Feeds feeds;
  private final SqlSessions sessions;
  private final StreamOperations streams;
  private final Scheduler scheduler;
  private final DiffJobs diffs;

  public Instance(
      Vertx vertx,
      PostgresUrl home,
      @Nullable String masterKey,
      Declarations declared,
      Monitor monitor) {
    this.registry = new Registry(vertx, home, masterKey, declared, monitor);
    this.feeds = new Feeds(registry.home(), registry.budget());
    PostgresUrl login =
        declared.sqlCredential() instanceof String name
            ? home.withLogin(() -> registry.credentials().get(name))
            : home;
    this.sessions =
        new SqlSessions(new Database(vertx, login, "Cannot run SQL in"), registry.home(), feeds);
    this.streams = new StreamOperations(registry.home(), feeds, sessions, registry::enabled);
    this.scheduler = new Scheduler(registry.home().database(), sessions, monitor.addTasks());
    this.diffs = new DiffJobs(vertx, registry, login);
  }

  /// Starts everything, or nothing. After a failure it may be called again.
  ///
  /// @return the API's token where none is configured
  public String start() {
    String token = registry.start(feeds);
    scheduler.start();
    return token;
  }

  public Registry registry() {
    return registry;
  }

  public SqlSessions sessions() {
    return sessions;
  }

  public StreamOperations streams() {
    return streams;
  }

  public DiffJobs diffs() {
    return diffs;
  }

  public TaskOperations tasks() {
    return scheduler.operations();
  }

  @Override
  public void close() {
    diffs.close();
    scheduler.close();
    sessions.close();
    registry.close();
  }
}
