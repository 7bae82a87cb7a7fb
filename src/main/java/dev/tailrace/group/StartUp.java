package dev.tailrace.group;

import static java.util.Objects.requireNonNull;

import dev.tailrace.capture.Captures;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSelection;
import dev.tailrace.store.Home;
import dev.tailrace.store.StoredGroup;
import dev.tailrace.store.StoredSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jboss.logging.Logger;

/// Checks the configuration file against the databases, and adds its sources to the home. Every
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
    for (StoredSource source : storedSources.values()) {
      if (declared.sourceOf(source.name(), source) instanceof SourceDefinition definition) {
        definition.requireSameKind(source);
      } else {
        LOG.warnf(
            "The source %s is not in the file, so it and its groups do not run here, and its slot %s keeps the log. Put it back, and then disable it if it is not needed.",
            source.name(), source.logName());
      }
    }
    declared.groups().forEach(this::check);
    List<Captures.Checked> checked = checkSources();
    if (!installed) {
      home.migrate();
    }
    checked.forEach(source ->
        registry.captures.register(
            source, null, requireNonNull(registry.files().get(source.definition().name())), null));
    return home.token();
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
                GroupDefinition.whole(declared.groupsOf(source.getKey()).stream()),
                storedSources.get(source.getKey())))
        .toList();
  }
}
