package dev.tailrace.group;

import dev.tailrace.capture.Capture;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Failure;
import dev.tailrace.settings.InvalidSetting;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.StoredGroup;
import dev.tailrace.store.StoredSource;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/// Starts a source that this replica has acquired, with its groups as the file and the home
/// database have them now.
record Takeover(Registry registry, StoredSource source, SourceDefinition definition) {
  private static final Logger LOG = Logger.getLogger(Takeover.class);

  void run() {
    Map<String, GroupDefinition> fromFile =
        registry.declared.groups().stream()
            .collect(Collectors.toMap(GroupDefinition::name, group -> group));
    Collection<StoredGroup> groups = saveDeclaredGroups();
    Consumer<Capture> others = registry.attachment().load(source.name());

    // Nothing from here on touches a database, so nothing fails half-way.
    Capture capture = registry.captures.add(definition, source);
    for (StoredGroup group : groups) {
      GroupDefinition declared = fromFile.get(group.name());
      if (group.source().equals(source.name())
          && (declared == null || declared.source().equals(source.name()))) {
        start(group, declared, capture);
      }
    }
    capture.attach(
        registry.groupsOf(capture).stream().map(group -> group.delivery().inbox).toList());
    others.accept(capture);
    capture.start();
  }

  /// Returns every group.
  private Collection<StoredGroup> saveDeclaredGroups() {
    var stored = new TreeMap<String, StoredGroup>();
    registry.home.groups().all().forEach(group -> stored.put(group.name(), group));
    var changed = new ArrayList<StoredGroup>();
    for (GroupDefinition group : registry.declared.groupsOf(source.name())) {
      StoredGroup before = stored.get(group.name());
      var now =
          new StoredGroup(
              group.name(), group.source(), group.shown(), true, before != null && before.paused());
      if (!now.equals(stored.put(group.name(), now))) {
        changed.add(now);
      }
    }
    if (!changed.isEmpty()) {
      registry.home.groups().save(changed);
    }
    return stored.values();
  }

  private void start(StoredGroup stored, @Nullable GroupDefinition fromFile, Capture capture) {
    boolean missing = stored.fromFile() && fromFile == null;
    if (missing) {
      LOG.warnf(
          "The group %s is not in the file. It is paused, and its events wait in the backlog until it is back or is dropped.",
          stored.name());
    }
    var settings = new Settings(stored.definition());
    try {
      var group =
          fromFile != null
              ? fromFile
              : GroupDefinition.read(stored.name(), settings, Set.of(stored.source()));
      registry.add(stored, group, missing, capture).delivery().start(missing || stored.paused());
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
