package dev.tailrace.group;

import dev.tailrace.capture.Capture;
import dev.tailrace.capture.Captures;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.TableSelection;
import dev.tailrace.monitor.SourceStatus;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.Home;
import io.vertx.mutiny.core.Vertx;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Enabling and disabling sources at run time. Each method waits, and is for a virtual thread.
public final class SourceOperations {

  /// @param state `capturing`, `starting`, `failing` or `disabled`
  public record SourceReport(
      String name,
      String database,
      String state,
      @Nullable String problem,
      long retainedWalBytes) {}

  private static final TableSelection NO_TABLES = new TableSelection(List.of());

  private final Registry registry;

  public SourceOperations(Registry registry) {
    this.registry = registry;
  }

  public List<SourceReport> list() {
    return registry.sourceNames().stream().map(this::get).toList();
  }

  public SourceReport get(String name) {
    if (registry.captures.find(name).orElse(null) instanceof Capture capture) {
      SourceStatus status = capture.status();
      String problem = status.problem().orElse(null);
      String state = status.isCapturing() ? "capturing" : problem == null ? "starting" : "failing";
      return new SourceReport(
          name,
          capture.definition().url().toString(),
          state,
          status
              .problem()
              .or(status.streams()::problem)
              .or(() -> capture.log().problems().stream().findFirst())
              .orElse(null),
          status.retainedBytes());
    }
    if (registry.declared.sources().get(name) instanceof SourceDefinition source) {
      return new SourceReport(name, source.url().toString(), "disabled", null, 0);
    }
    throw Rejection.missing("name", "No source is named " + name + ".");
  }

  /// Makes the source's slot and publication.
  ///
  /// @param settings empty for `main` and for a source of the configuration file
  public SourceReport enable(String name, Settings settings) {
    start(name, settings).awaitCaptured(NO_TABLES);
    return get(name);
  }

  Capture start(String name, Settings settings) {
    synchronized (registry) {
      if (registry.captures.find(Settings.of("name", name).name()).isPresent()) {
        throw Rejection.conflict("name", "The source " + name + " is enabled already.");
      }
      if (registry.home.sources().find(name).isPresent()) {
        throw Rejection.conflict(
            "name",
            "The source " + name + " is enabled, but is missing from the configuration file.");
      }
      SourceDefinition declared = registry.declared.sources().get(name);
      if (declared != null && !settings.entries().isEmpty()) {
        throw Rejection.conflict(
            "url", "The source " + name + " is defined already. Enable it with no settings.");
      }
      SourceDefinition definition =
          declared != null ? declared : SourceDefinition.read(name, settings);
      settings.refuseSecrets();
      if (definition.credential() instanceof String credential) {
        settings.get("credential").blame(() -> registry.vault.get(credential));
      }
      Captures.Checked checked =
          settings.get("url").blame(() -> registry.captures.check(definition, NO_TABLES, null));
      Capture capture =
          registry.captures.add(
              definition,
              registry.captures.register(checked, declared != null ? null : settings.redacted()));
      registry.attachment().attach(capture);
      capture.start();
      return capture;
    }
  }

  /// Lets a source that has stopped at a gap go on.
  ///
  /// @param request says whether to `resnapshot`
  public void recover(String name, Settings request) {
    request.allowOnly("resnapshot");
    Settings resnapshot = request.get("resnapshot");
    if (resnapshot.isAbsent()) {
      throw resnapshot.invalid("Give true to send the tables again, or false to accept the gap.");
    }
    recover(registry.home, get(name).name(), resnapshot.flag(false));
  }

  /// The same, for a client that runs no service.
  public static void recover(Vertx vertx, PostgresUrl url, String name, boolean resnapshot) {
    try (var home = new Home(vertx, url)) {
      recover(home, name, resnapshot);
    }
  }

  private static void recover(Home home, String name, boolean resnapshot) {
    if (!home.check() || !home.sources().recover(name, resnapshot)) {
      throw Failure.invalid(
          "No source named "
              + name
              + " has stopped at a gap.\ntailrace status shows each source's state.");
    }
  }

  /// Drops the source's groups, removes its slot and publication, and restores its tables.
  public void disable(String name, boolean force) {
    synchronized (registry) {
      Capture capture =
          registry
              .captures
              .find(get(name).name())
              .orElseThrow(
                  () -> Rejection.conflict("name", "The source " + name + " is not enabled."));
      List<RunningGroup> groups = registry.groupsOf(capture);
      for (RunningGroup group : groups) {
        if (group.stored().fromFile() && !group.missing()) {
          throw Rejection.conflict(
              "name",
              "The group %s of the configuration file reads this source. Take it out first."
                  .formatted(group.stored().name()));
        }
      }
      boolean deadLetters =
          groups.stream().anyMatch(group -> group.delivery().status.deadLetters().events() > 0);
      if (!force && (deadLetters || !RunningGroup.haveDelivered(capture, groups))) {
        throw Rejection.undelivered("The source " + name);
      }
      if (!force && registry.attachment().uses(capture)) {
        throw Rejection.conflict(
            "force",
            "The source " + name + " has streams. Drop them, or make them stale with force=true.");
      }
      registry.captures.disable(
          capture,
          () -> {
            groups.forEach(registry::drop);
            registry.attachment().detach(capture);
          });
    }
  }
}
