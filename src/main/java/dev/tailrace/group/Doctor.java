package dev.tailrace.group;

import dev.tailrace.capture.Captures;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TableSelection;
import dev.tailrace.destination.Channel;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.settings.InvalidSetting;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.Home;
import dev.tailrace.store.StoredGroup;
import dev.tailrace.store.StoredSource;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// Checks what the configuration file and the home database define, with no running service. It
/// changes nothing.
public final class Doctor {
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(10);

  private final Vertx vertx;
  private final Declarations declared;
  private final Home home;
  private final Vault vault;
  private final List<Finding> findings = new ArrayList<>();
  private final Map<String, StoredSource> storedSources = new TreeMap<>();
  private final Map<String, GroupDefinition> groups = new TreeMap<>();

  private Doctor(Vertx vertx, Declarations declared, Home home, @Nullable String masterKey) {
    this.vertx = vertx;
    this.declared = declared;
    this.home = home;
    this.vault = new Vault(declared.credentials(), home.credentials(masterKey));
  }

  public static List<Finding> examine(
      Vertx vertx, PostgresUrl url, @Nullable String masterKey, Declarations declared) {
    try (var home = new Home(vertx, url)) {
      return new Doctor(vertx, declared, home, masterKey).run();
    }
  }

  private List<Finding> run() {
    findings.addAll(Finding.of(this::readHome));
    declared.groups().forEach(group -> groups.put(group.name(), group));
    var names = new TreeSet<>(storedSources.keySet());
    groups.values().forEach(group -> names.add(group.source()));
    (names.isEmpty() ? declared.sources().keySet() : names).forEach(this::examineSource);
    try (var threads = Executors.newVirtualThreadPerTaskExecutor()) {
      groups.values().stream()
          .map(group -> CompletableFuture.supplyAsync(() -> examineGroup(group), threads))
          .toList()
          .forEach(each -> findings.addAll(each.join()));
    }
    return findings;
  }

  private void readHome() {
    if (!home.check()) {
      return;
    }
    vault.load();
    home.sources().all().forEach(source -> storedSources.put(source.name(), source));
    Set<String> inFile =
        declared.groups().stream().map(GroupDefinition::name).collect(Collectors.toSet());
    for (StoredGroup stored : home.groups().all()) {
      var settings = new Settings(stored.definition());
      if (!stored.fromFile()) {
        findings.addAll(
            Finding.of(() -> {
              try {
                groups.put(
                    stored.name(),
                    GroupDefinition.read(stored.name(), settings, Set.of(stored.source())));
              } catch (InvalidSetting e) {
                throw Failure.invalid(
                    "Group %s: %s: %s\nMend that, or drop the group."
                        .formatted(stored.name(), String.join(".", e.path()), e.getMessage()));
              }
            }));
      } else if (!inFile.contains(stored.name())) {
        groups.put(
            stored.name(), GroupDefinition.tablesOnly(stored.name(), stored.source(), settings));
        findings.add(
            Finding.advice(
                "The destination of the group %s was not checked: the group comes from a file."
                    .formatted(stored.name()),
                "Run tailrace doctor --config FILE."));
      }
    }
  }

  private void examineSource(String name) {
    StoredSource stored = storedSources.get(name);
    if (!(declared.sourceOf(name, stored) instanceof SourceDefinition source)) {
      findings.add(
          Finding.advice(
              "The source %s was not checked: it comes from a file.".formatted(name),
              "Run tailrace doctor --config FILE."));
      return;
    }
    var tables =
        new TableSelection(
            groups.values().stream()
                .filter(group -> group.source().equals(name))
                .flatMap(group -> group.tables().patterns().stream())
                .toList());
    findings.addAll(
        Captures.examine(
            source.connect(vertx, vault, home),
            source,
            tables,
            GroupDefinition.whole(
                groups.values().stream().filter(group -> group.source().equals(name))),
            stored,
            home));
  }

  private List<Finding> examineGroup(GroupDefinition group) {
    return Finding.of(
            () -> {
              group.credentials().forEach(vault::get);
              var terms =
                  new Channel.Terms(
                      vertx,
                      group.credential() instanceof String name ? vault.get(name) : null,
                      false);
              group
                  .destination()
                  .check(terms)
                  .ifNoItem()
                  .after(PROBE_TIMEOUT)
                  .failWith(() ->
                      Failure.passing(
                          "The destination does not answer.\nCheck its address, and that it is up."))
                  .await()
                  .indefinitely();
            })
        .stream()
        .map(finding -> new Finding(true, "Group " + group.name() + ": " + finding.text()))
        .toList();
  }
}
