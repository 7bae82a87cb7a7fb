package dev.tailrace.group;

import static java.util.Objects.requireNonNull;

import dev.tailrace.capture.Capture;
import dev.tailrace.capture.Captures;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSelection;
import dev.tailrace.settings.InvalidSetting;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.Home;
import dev.tailrace.store.StoredGroup;
import dev.tailrace.store.StoredSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// Reconciles the configuration file with the home database, and starts what the two define. Every
/// check comes before the first change, so that a mistake leaves nothing behind.
final class StartUp {

  private static final Logger LOG = Logger.getLogger(StartUp.class);

  private final Registry registry;
  private final Declarations declared;
  private final Home home;
  private final Map<String, StoredSource> storedSources = new TreeMap<>();
  private final Map<String, StoredGroup> storedGroups = new TreeMap<>();

  StartUp(Registry registry) {
    this.registry = registry;
    this.declared = registry.declared;
    this.home = registry.home;
  }

  /// Returns the stored token.
  String run() {
    boolean installed = home.isInstalled();
    if (installed) {
      home.migrate();
      registry.vault.load();
      home.sources().all().forEach(source -> storedSources.put(source.name(), source));
      home.groups().all().forEach(group -> storedGroups.put(group.name(), group));
    }
    var runnable = new ArrayList<String>();
    storedSources
        .values()
        .forEach(source -> {
          if (declared.sourceOf(source.name(), source) instanceof SourceDefinition definition) {
            registry.captures.requireUnread(definition, source);
            runnable.add(source.name());
          }
        });
    declared.groups().forEach(this::check);
    List<Captures.Checked> checked = checkSources();
    if (!installed) {
      home.migrate();
    }
    checked.forEach(source ->
        storedSources.put(source.definition().name(), registry.captures.register(source, null)));
    home.sources().adopt(runnable);
    storedGroups.clear();
    home.groups().all().forEach(group -> storedGroups.put(group.name(), group));
    saveDeclaredGroups();
    String token = home.token();
    registry.attachment().load();
    // Nothing from here on touches a database, so nothing fails half-way.
    storedSources.values().forEach(this::add);
    var fromFile =
        declared.groups().stream().collect(Collectors.toMap(GroupDefinition::name, group -> group));
    storedGroups.values().forEach(group -> start(group, fromFile.get(group.name())));
    for (Capture capture : registry.captures.all()) {
      capture.attach(
          registry.groupsOf(capture).stream().map(group -> group.delivery().inbox).toList());
      registry.attachment().attach(capture);
      capture.start();
    }
    return token;
  }

  private void check(GroupDefinition group) {
    if (storedGroups.get(group.name()) instanceof StoredGroup stored && !stored.fromFile()) {
      throw Failure.invalid(
          "The group %s was made through the API.\nDrop it there, or give the file's group another name."
              .formatted(group.name()));
    }
    group.credentials().forEach(registry.vault::get);
  }

  /// The file's sources that have groups in it.
  private List<Captures.Checked> checkSources() {
    var tables = new TreeMap<String, List<TablePattern>>();
    declared
        .groups()
        .forEach(group ->
            tables
                .computeIfAbsent(group.source(), _ -> new ArrayList<>())
                .addAll(group.tables().patterns()));
    return tables.entrySet().stream()
        .map(source ->
            registry.captures.check(
                requireNonNull(declared.sources().get(source.getKey())),
                new TableSelection(source.getValue()),
                storedSources.get(source.getKey())))
        .toList();
  }

  private void saveDeclaredGroups() {
    var changed = new ArrayList<StoredGroup>();
    for (GroupDefinition group : declared.groups()) {
      StoredGroup before = storedGroups.get(group.name());
      var now =
          new StoredGroup(
              group.name(), group.source(), group.shown(), true, before != null && before.paused());
      if (!now.equals(storedGroups.put(group.name(), now))) {
        changed.add(now);
      }
    }
    home.groups().save(changed);
  }

  private void add(StoredSource source) {
    if (declared.sourceOf(source.name(), source) instanceof SourceDefinition definition) {
      registry.captures.add(definition, source);
    } else {
      LOG.warnf(
          "The source %s is not in the file, so it and its groups do not run, and its slot %s keeps the log. Put it back, and then disable it if it is not needed.",
          source.name(), source.logName());
    }
  }

  private void start(StoredGroup stored, @Nullable GroupDefinition fromFile) {
    if (!(registry.captures.find(stored.source()).orElse(null) instanceof Capture capture)) {
      return;
    }
    boolean missing = stored.fromFile() && fromFile == null;
    if (missing) {
      LOG.warnf(
          "The group %s is not in the file. It is paused, and its events wait in the backlog until it is back or is dropped.",
          stored.name());
    }
    var settings = new Settings(stored.definition());
    try {
      var definition =
          fromFile != null
              ? fromFile
              : GroupDefinition.read(stored.name(), settings, Set.of(stored.source()));
      registry
          .add(stored, definition, missing, capture)
          .delivery()
          .start(missing || stored.paused());
    } catch (InvalidSetting e) {
      // Such as a certificate file that is gone. Without its masks, nothing of it may be stored.
      registry
          .add(
              stored,
              GroupDefinition.tablesOnly(stored.name(), stored.source(), settings),
              true,
              capture)
          .delivery()
          .startHolding(
              Failure.invalid(
                  "%s: %s\nMend that and restart, or drop the group."
                      .formatted(String.join(".", e.path()), e.getMessage())));
    }
  }
}
