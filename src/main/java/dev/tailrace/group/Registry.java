package dev.tailrace.group;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.capture.Attachment;
import dev.tailrace.capture.Budget;
import dev.tailrace.capture.Capture;
import dev.tailrace.capture.Captures;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.monitor.Monitor;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.Home;
import dev.tailrace.store.StoredGroup;
import io.vertx.mutiny.core.Vertx;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentSkipListMap;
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
  private @Nullable Attachment attachment;

  public Registry(
      Vertx vertx,
      PostgresUrl home,
      @Nullable String masterKey,
      Declarations declared,
      Monitor monitor) {
    this.vertx = vertx;
    this.declared = declared;
    this.monitor = monitor;
    this.home = new Home(vertx, home);
    this.vault = new Vault(declared.credentials(), this.home.credentials(masterKey));
    this.captures = new Captures(vertx, this.home, vault, monitor);
    this.budget = new Budget(declared.budgetBytes());
    monitor.addBudget(budget.limit(), budget::used);
  }

  /// Starts all that the file and the home database define, or nothing. After a failure it may be
  /// called again.
  ///
  /// @return the API's token where none is configured
  public synchronized String start(Attachment other) {
    attachment = other;
    String token = new StartUp(this).run();
    vault.watchFiles();
    monitor.journal().start(home.journal());
    return token;
  }

  public Home home() {
    return home;
  }

  public Credentials credentials() {
    return vault;
  }

  /// A source, which is enabled now if it is defined and is not yet.
  public Capture enabled(String source) {
    synchronized (this) {
      if (captures.find(source).isEmpty() && declared.sources().containsKey(source)) {
        new SourceOperations(this)
            .start(source, new Settings(JsonNodeFactory.instance.objectNode()));
      }
    }
    return captures
        .find(source)
        .filter(capture -> !capture.isStopping())
        .orElseThrow(() -> Rejection.missing("table", "No source is named " + source + "."));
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
    captures.close();
    if (attachment != null) {
      attachment.close();
    }
    groups.values().forEach(group -> group.delivery().stop());
    groups.values().forEach(group -> group.delivery().close());
    vault.close();
    monitor.journal().close();
    home.close();
  }

  Attachment attachment() {
    return requireNonNull(attachment);
  }

  Set<String> sourceNames() {
    var names = new TreeSet<>(declared.sources().keySet());
    captures.all().forEach(capture -> names.add(capture.definition().name()));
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
            new GroupEvents(definition, capture.address(), vault),
            vertx,
            home.backlog(stored.name()),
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
    group.delivery().close();
    groups.remove(group.stored().name());
    monitor.removeGroup(group.stored().name());
  }

  /// A source's definition, whether it is enabled or not.
  public Optional<SourceDefinition> source(String name) {
    return captures
        .find(name)
        .map(Capture::definition)
        .or(() -> Optional.ofNullable(declared.sources().get(name)));
  }
}
