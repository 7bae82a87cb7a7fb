package dev.tailrace.group;

import static java.util.Objects.requireNonNull;

import dev.tailrace.capture.Attachment;
import dev.tailrace.capture.Budget;
import dev.tailrace.capture.Capture;
import dev.tailrace.capture.Captures;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.Signal;
import dev.tailrace.monitor.Monitor;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.store.Home;
import dev.tailrace.store.ReplicaStore;
import dev.tailrace.store.StoredGroup;
import dev.tailrace.store.StoredSource;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The sources, groups and credentials that this instance runs. Whoever changes them holds its
/// monitor; reading needs none.
public final class Registry implements AutoCloseable {

  final Declarations declared;
  final Home home;
  final Vault vault;
  final Captures captures;
  final Budget budget;
  final Monitor monitor;
  final Map<String, RunningGroup> groups = new ConcurrentSkipListMap<>();

  private final Vertx vertx;
  private final Map<String, String> files;
  private final Signal closing = new Signal();
  private @Nullable Attachment attachment;

  /// As last read, for when the home is down.
  private volatile List<StoredSource> stored = List.of();

  public Registry(
      Vertx vertx,
      PostgresUrl home,
      @Nullable String masterKey,
      Declarations declared,
      Monitor monitor) {
    this.vertx = vertx;
    this.declared = declared;
    this.files = declared.digests();
    this.monitor = monitor;
    this.home = new Home(vertx, home);
    this.vault = new Vault(declared.credentials(), this.home.credentials(masterKey));
    this.captures = new Captures(vertx, this.home, vault, monitor);
    this.budget = new Budget(declared.budgetBytes());
    monitor.addBudget(budget.limit(), budget::used);
  }

  /// Checks the file, and sets the home up. After a failure it may be called again.
  ///
  /// @return the API's token where none is configured
  public String prepare(Attachment other) {
    attachment = other;
    String token = new StartUp(this).run();
    vault.load();
    return token;
  }

  public void started() {
    vault.watch();
    monitor.journal().start(home.journal());
    Thread.ofVirtual()
        .name("trends")
        .start(() -> {
          while (!closing.await(Duration.ofSeconds(1))) {
            monitor.sample();
          }
        });
  }

  /// See [StoredSource#file].
  public Map<String, String> files() {
    return files;
  }

  /// Asks for every source that this replica can run to be run as its file has it.
  public void stampSources() {
    new ReplicaStore(home.database().sql())
        .stamp(
            readSources().stream()
                .filter(source -> declared.sourceOf(source.name(), source) != null)
                .collect(
                    Collectors.toMap(
                        StoredSource::name, source -> files.getOrDefault(source.name(), ""))));
  }

  public List<StoredSource> readSources() {
    stored = home.sources().all();
    return stored;
  }

  public boolean runs(String source) {
    return captures.find(source).isPresent();
  }

  public boolean isFailing(String source) {
    return captures
        .find(source)
        .filter(capture -> !capture.isStopping())
        .flatMap(capture -> capture.status().problem())
        .isPresent();
  }

  public boolean mayRun(String source) {
    return stored.stream()
        .anyMatch(each ->
            each.name().equals(source) && each.file().equals(files.getOrDefault(source, "")));
  }

  public List<String> running() {
    return captures.all().stream().map(capture -> capture.definition().name()).toList();
  }

  /// Starts those of this replica's sources that are not running yet.
  public synchronized void takeOver(List<String> own) {
    for (String name : own) {
      if (!runs(name)
          && home.sources().find(name).orElse(null) instanceof StoredSource source
          && declared.sourceOf(name, source) instanceof SourceDefinition definition) {
        vault.load();
        new Takeover(this, source, definition).run();
      }
    }
  }

  /// Stops a source and its groups here.
  ///
  /// @param drain false if another replica has it already, so that nothing more is to be sent
  public synchronized void release(String source, boolean drain) {
    release(captures.find(source).stream().toList(), drain);
  }

  /// Drains and stops every source.
  public void stop() {
    release(List.copyOf(captures.all()), true);
  }

  private void release(List<Capture> these, boolean drain) {
    List<RunningGroup> theirs =
        these.stream().flatMap(capture -> groupsOf(capture).stream()).toList();
    if (!drain) {
      theirs.forEach(group -> group.delivery().pause());
      theirs.forEach(group -> group.delivery().inbox.hold());
    }
    captures.stop(these);
    these.forEach(capture -> attachment().release(capture));
    theirs.forEach(group -> group.delivery().stop());
    theirs.forEach(this::forget);
    monitor.journal().flush();
    these.forEach(captures::forget);
  }

  public Home home() {
    return home;
  }

  public Credentials credentials() {
    return vault;
  }

  public Budget budget() {
    return budget;
  }

  /// The token that [#start] returns, for a client that runs no service.
  public static String storedToken(Vertx vertx, PostgresUrl url) {
    try (var home = new Home(vertx, url)) {
      if (!home.isInstalled()) {
        throw Failure.invalid(
            "No Tailrace has its home at "
                + url
                + ".\nCorrect TAILRACE_DATABASE, or set TAILRACE_TOKEN.");
      }
      return home.token();
    }
  }

  @Override
  public void close() {
    closing.raise();
    vault.close();
    monitor.journal().close();
    home.close();
  }

  Attachment attachment() {
    return requireNonNull(attachment);
  }

  /// The enabled sources, also if the home is down.
  List<StoredSource> storedSources() {
    try {
      return readSources();
    } catch (Failure _) {
      return stored;
    }
  }

  Set<String> sourceNames() {
    var names = new TreeSet<>(declared.sources().keySet());
    storedSources().stream()
        .filter(source -> source.definition() != null || source.runBy() != null)
        .forEach(source -> names.add(source.name()));
    return names;
  }

  RunningGroup group(String name) {
    if (groups.get(name) instanceof RunningGroup group) {
      return group;
    }
    throw Rejection.missing("name", "No group is named " + name + ".");
  }

  List<RunningGroup> groupsOf(Capture capture) {
    return groups.values().stream().filter(group -> group.capture().equals(capture)).toList();
  }

  /// The group has yet to be started, and attached to its source.
  RunningGroup add(
      StoredGroup stored, GroupDefinition definition, boolean missing, Capture capture) {
    var delivery =
        new Delivery(
            new GroupEvents(definition, capture, vault),
            vertx,
            home.backlog(stored),
            budget,
            monitor.addGroup(stored.name(), stored.source()));
    var group = new RunningGroup(stored, missing, capture, delivery);
    groups.put(stored.name(), group);
    return group;
  }

  /// The row goes first: if that fails, the group runs on as it was.
  void drop(RunningGroup group) {
    home.groups().drop(group.stored(), group.delivery().inbox.name());
    group.capture().detach(group.delivery().inbox);
    forget(group);
  }

  private void forget(RunningGroup group) {
    group.delivery().close();
    groups.remove(group.stored().name());
    monitor.removeGroup(group.stored().name());
  }

  /// A source's definition, whether it is enabled or not.
  public Optional<SourceDefinition> source(String name) {
    return captures
        .find(name)
        .map(Capture::definition)
        .or(() ->
            Optional.ofNullable(
                declared.sourceOf(
                    name,
                    storedSources().stream()
                        .filter(source -> source.name().equals(name))
                        .findAny()
                        .orElse(null))));
  }
}
