package dev.tailrace.service;

import dev.tailrace.diff.DiffJobs;
import dev.tailrace.diff.DiffStarts;
import dev.tailrace.group.CredentialOperations;
import dev.tailrace.group.Declarations;
import dev.tailrace.group.GroupOperations;
import dev.tailrace.group.GroupSnapshots;
import dev.tailrace.group.Groups;
import dev.tailrace.group.Registry;
import dev.tailrace.group.SnapshotOperations;
import dev.tailrace.group.SourceOperations;
import dev.tailrace.group.SourceSetUp;
import dev.tailrace.group.SourceViews;
import dev.tailrace.group.Sources;
import dev.tailrace.monitor.Monitor;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.replica.Replica;
import dev.tailrace.replica.Routing;
import dev.tailrace.settings.Settings;
import dev.tailrace.stream.Feeds;
import dev.tailrace.stream.Freshening;
import dev.tailrace.stream.SourceFeeds;
import dev.tailrace.stream.SqlSessions;
import dev.tailrace.stream.StreamOperations;
import dev.tailrace.task.Scheduler;
import dev.tailrace.task.TaskOperations;
import io.vertx.mutiny.core.Vertx;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/// One running service. Its fronts call the operations that it holds, which reach whichever replica
/// has to carry them out.
public final class Instance implements AutoCloseable {
  private final Registry registry;
  private final Feeds feeds;
  private final Replica replica;
  private final Groups groups;
  private final GroupSnapshots snapshots;
  private final Sources sources;
  private final Overview overview;
  private final SqlSessions sessions;
  private final StreamOperations streams;
  private final Scheduler scheduler;
  private final DiffJobs diffs;
  private final DiffStarts diffStarts;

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
    var asLogin = new Database(vertx, login, "Cannot run SQL in");
    this.replica = new Replica(registry, asLogin, monitor.addReplica());
    this.diffs = new DiffJobs(vertx, registry, login);

    Routing routing = replica.routing();
    var ownGroups = new GroupOperations(registry);
    var ownSources = new SourceOperations(registry);
    Function<Object, Optional<String>> bySource = name -> Optional.of((String) name);
    Function<Object, Optional<String>> byGroup =
        group ->
            group instanceof Settings request
                ? Optional.of(ownGroups.check(request))
                : ownGroups.sourceOf((String) group);
    this.groups = routing.route(Groups.class, ownGroups, byGroup, Routing.PATIENCE);
    this.snapshots =
        routing.route(
            GroupSnapshots.class, new SnapshotOperations(registry), byGroup, Routing.PATIENCE);
    this.sources = routing.route(Sources.class, ownSources, bySource, Routing.PATIENCE);
    this.overview =
        new Overview(
            registry,
            replica,
            routing.route(SourceViews.class, ownSources, bySource, Overview.PATIENCE));
    this.diffStarts =
        routing.route(
            DiffStarts.class,
            diffs,
            request -> diffs.check((Settings) request).flatMap(ownGroups::sourceOf),
            Routing.PATIENCE);
    SourceFeeds anyFeeds = routing.route(SourceFeeds.class, feeds, bySource, Routing.PATIENCE);

    this.sessions =
        new SqlSessions(asLogin, registry.home(), new Freshening(registry.home(), anyFeeds));
    this.streams =
        new StreamOperations(
            registry.home(), anyFeeds, sessions, new SourceSetUp(registry)::enabled);
    this.scheduler = new Scheduler(registry.home().database(), sessions, monitor.addTasks());
  }

  /// Starts everything, or nothing. After a failure it may be called again.
  ///
  /// @return the API's token where none is configured
  public String start() {
    String token = registry.prepare(feeds);
    replica.start();
    registry.started();
    scheduler.start();
    return token;
  }

  /// Whether some replica captures each source that this one could run. It waits.
  public boolean isCaptured() {
    return overview.sources().stream()
        .allMatch(source ->
            source.state().matches("capturing|disabled") || !registry.mayRun(source.name()));
  }

  public Groups groups() {
    return groups;
  }

  public GroupSnapshots snapshots() {
    return snapshots;
  }

  public Sources sources() {
    return sources;
  }

  public SourceSetUp sourceSetUp() {
    return new SourceSetUp(registry);
  }

  public CredentialOperations credentials() {
    return new CredentialOperations(registry);
  }

  public Overview overview() {
    return overview;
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

  public DiffStarts diffStarts() {
    return diffStarts;
  }

  public TaskOperations tasks() {
    return scheduler.operations();
  }

  @Override
  public void close() {
    replica.stop();
    diffs.close();
    scheduler.close();
    sessions.close();
    registry.stop();
    replica.close();
    registry.close();
  }
}
