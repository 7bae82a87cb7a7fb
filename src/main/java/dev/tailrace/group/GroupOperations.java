package dev.tailrace.group;

import dev.tailrace.capture.Capture;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSelection;
import dev.tailrace.group.shape.Shape;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.StoredGroup;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/// The groups that this replica runs.
public final class GroupOperations implements Groups {
  private static final TableSelection NO_TABLES = new TableSelection(List.of());

  private final Registry registry;

  public GroupOperations(Registry registry) {
    this.registry = registry;
  }

  public Optional<String> sourceOf(String name) {
    return registry.groups.get(name) instanceof RunningGroup group
        ? Optional.of(group.stored().source())
        : registry.home.groups().sourceOf(name);
  }

  /// Refuses a request to create a group that is faulty or holds a secret, and returns its source.
  public String check(Settings request) {
    return read(request.get("name").name(), request.without("name")).source();
  }

  @Override
  public Live watch(String name) {
    Delivery delivery = registry.group(name).delivery();
    return new Live(delivery.status.trend().series(), delivery.inbox.tail.read());
  }

  @Override
  public GroupReport get(String name) {
    return GroupReport.of(registry.group(name));
  }

  @Override
  public GroupReport create(Settings request) {
    String name = request.get("name").name();
    Settings settings = request.without("name");
    RunningGroup group;
    synchronized (registry) {
      GroupDefinition definition = read(name, settings);
      if (registry.groups.containsKey(name) || registry.home.groups().sourceOf(name).isPresent()) {
        throw Rejection.conflict("name", "A group is named " + name + " already.");
      }
      if (registry.groups.size() >= GroupDefinition.MAX_GROUPS) {
        throw Rejection.conflict(
            "name", "There may be at most " + GroupDefinition.MAX_GROUPS + " groups.");
      }
      Capture capture =
          registry
              .captures
              .find(definition.source())
              .filter(source -> !source.isStopping())
              .orElseThrow(() ->
                  Rejection.conflict(
                      "source", "The source " + definition.source() + " is not enabled."));

      settings
          .get("tables")
          .blame(() ->
              capture.checkTables(
                  definition.tables(), definition.cascades() == GroupDefinition.Cascades.IGNORE));
      var stored = new StoredGroup(name, definition.source(), definition.shown(), false, false);
      registry.home.groups().save(List.of(stored));
      group = registry.add(stored, definition, false, capture);
      group.delivery().start(false);
      capture.attach(List.of(group.delivery().inbox));
    }
    group.capture().awaitCaptured(group.definition().tables());
    return GroupReport.of(group);
  }

  @Override
  public GroupReport setPaused(String name, boolean paused) {
    synchronized (registry) {
      RunningGroup group = registry.group(name);
      if (!paused && group.missing()) {
        throw Rejection.conflict(
            "name",
            "The group "
                + name
                + " cannot run as it is. Put it back in the file or mend it, and restart.");
      }
      group = save(group, group.stored().withPaused(paused));
      if (paused) {
        group.delivery().pause();
      } else {
        group.delivery().resume();
      }
      return GroupReport.of(group);
    }
  }

  @Override
  public void drop(String name, boolean force) {
    RunningGroup group;
    synchronized (registry) {
      group = registry.group(name);
      if (!group.missing()) {
        requireEditable(group);
      }
      if (!force && (group.delivery().status.deadLetters().events() > 0 || !hasDelivered(group))) {
        throw Rejection.undelivered("The group " + name);
      }
      registry.drop(group);
    }
    awaitReleased(group);
  }

  @Override
  public GroupReport addTables(String name, Settings request) {
    request.allowOnly("tables", Shape.TABLE_OPTIONS);
    TableSelection added = GroupDefinition.tables(request);
    RunningGroup group;
    synchronized (registry) {
      RunningGroup before = requireEditable(registry.group(name));
      var tables = new LinkedHashSet<>(before.definition().listed());
      if (added.patterns().isEmpty()) {
        throw request.get("tables").invalid("Name at least one table, such as public.orders.");
      }
      for (TablePattern pattern : added.patterns()) {
        if (!tables.add(pattern)) {
          throw Rejection.conflict(
              "tables", "%s is in the group %s already.".formatted(pattern, name));
        }
      }
      request
          .get("tables")
          .blame(() ->
              before.capture().checkTables(added, before.delivery().inbox.acceptsOmissions()));
      group = redefine(before, tables, request.get(Shape.TABLE_OPTIONS));
    }
    group.capture().awaitCaptured(added);
    return GroupReport.of(group);
  }

  @Override
  public GroupReport removeTable(String name, String table, boolean force) {
    RunningGroup group;
    synchronized (registry) {
      RunningGroup before = requireEditable(registry.group(name));
      var tables = new LinkedHashSet<>(before.definition().listed());
      if (!tables.remove(Settings.of("table", table).parse(TablePattern::parse))) {
        throw Rejection.missing("table", "%s is not in the group %s.".formatted(table, name));
      }
      if (!force && !hasDelivered(before)) {
        throw Rejection.undelivered("The group " + name);
      }
      group = redefine(before, tables, Settings.of(Shape.TABLE_OPTIONS, null));
    }
    awaitReleased(group);
    return GroupReport.of(group);
  }

  @Override
  public List<DeadLetterReport> deadLetters(String name, long after, int limit) {
    return registry.home.backlog(registry.group(name).stored()).deadLetters(after, limit).stream()
        .map(letter ->
            new DeadLetterReport(
                letter.id(),
                letter.refusedAt(),
                letter.table(),
                letter.key(),
                letter.reason(),
                letter.bytes()))
        .toList();
  }

  @Override
  public long replayDeadLetters(String name, @Nullable Long id) {
    return changeDeadLetters(
        name, id, () -> registry.home.backlog(registry.group(name).stored()).requeue(id));
  }

  @Override
  public long discardDeadLetters(String name, @Nullable Long id) {
    return changeDeadLetters(
        name, id, () -> registry.home.backlog(registry.group(name).stored()).discard(id));
  }

  private long changeDeadLetters(String name, @Nullable Long id, LongSupplier change) {
    long count = registry.group(name).delivery().withBacklog(change);
    if (id != null && count == 0) {
      throw Rejection.missing("id", "The group %s has no dead letter %d.".formatted(name, id));
    }
    return count;
  }

  private GroupDefinition read(String name, Settings settings) {
    GroupDefinition definition = GroupDefinition.read(name, settings, registry.sourceNames());
    settings.refuseSecrets();
    if (!definition.credentials().isEmpty()) {
      registry.vault.load();
    }
    for (String credential : definition.credentials()) {
      settings
          .get(credential.equals(definition.credential()) ? "credential" : Shape.TABLE_OPTIONS)
          .blame(() -> registry.vault.get(credential));
    }
    return definition;
  }

  /// @param added options for tables that are being added
  private RunningGroup redefine(RunningGroup group, Set<TablePattern> tables, Settings added) {
    StoredGroup stored = group.stored();
    var settings =
        new Settings(stored.definition())
            .with("tables", tables.stream().map(TablePattern::text).toList());
    GroupDefinition definition =
        read(stored.name(), Shape.reselected(settings, GroupDefinition.tables(settings), added));
    RunningGroup saved =
        save(
            group,
            new StoredGroup(
                stored.name(), stored.source(), definition.shown(), false, stored.paused()));
    var events = new GroupEvents(definition, group.capture(), registry.vault);
    group.capture().reselect(() -> group.delivery().inbox.use(events));
    return saved;
  }

  private RunningGroup save(RunningGroup group, StoredGroup changed) {
    registry.home.groups().save(List.of(changed));
    registry.groups.put(changed.name(), group.with(changed));
    return group.with(changed);
  }

  /// A source that is down releases its tables when it is back.
  private static void awaitReleased(RunningGroup group) {
    if (group.capture().status().isCapturing()) {
      group.capture().awaitCaptured(NO_TABLES);
    }
  }

  private static boolean hasDelivered(RunningGroup group) {
    return RunningGroup.haveDelivered(group.capture(), List.of(group));
  }

  private static RunningGroup requireEditable(RunningGroup group) {
    if (group.stored().fromFile()) {
      throw Rejection.conflict(
          "name",
          "The group %s comes from the configuration file. Change it there."
              .formatted(group.stored().name()));
    }
    if (group.missing()) {
      throw Rejection.conflict(
          "name",
          "The group %s cannot run as it is. Mend it and restart, or drop it."
              .formatted(group.stored().name()));
    }
    return group;
  }
}
