package dev.tailrace.group;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.capture.Capture;
import dev.tailrace.capture.Captures;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.TableSelection;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.Home;
import dev.tailrace.store.StoredSource;
import io.vertx.mutiny.core.Vertx;
import java.util.List;

/// Enabling and recovering sources, which any replica can do. Each method waits, and is for a
/// virtual thread.
public record SourceSetUp(Registry registry) {
  private static final TableSelection NO_TABLES = new TableSelection(List.of());

  /// Makes the source's slot and publication.
  ///
  /// @param settings empty for `main` and for a source of the configuration file
  public void enable(String name, Settings settings) {
    start(name, settings).awaitCaptured(NO_TABLES);
  }

  /// A source, which is enabled now if it is defined and is not yet.
  public SourceDefinition enabled(String name) {
    synchronized (registry) {
      if (registry.declared.sources().containsKey(name)
          && !registry.runs(name)
          && registry.home.sources().find(name).isEmpty()) {
        start(name, new Settings(JsonNodeFactory.instance.objectNode()));
      }
    }
    return registry
        .source(name)
        .orElseThrow(() -> Rejection.missing("table", "No source is named " + name + "."));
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
    if (registry.source(name).isEmpty()) {
      throw SourceOperations.missing(name);
    }
    recover(registry.home, name, resnapshot.flag(false));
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

  private Capture start(String name, Settings settings) {
    synchronized (registry) {
      if (registry.home.sources().find(Settings.of("name", name).name()).isPresent()) {
        throw Rejection.conflict(
            "name",
            "The source "
                + name
                + (registry.source(name).isPresent()
                    ? " is enabled already."
                    : " is enabled, but is missing from the configuration file."));
      }
      SourceDefinition declared = registry.declared.sources().get(name);
      if (declared != null && !settings.entries().isEmpty()) {
        throw Rejection.conflict(
            "url", "The source " + name + " is defined already. Enable it with no settings.");
      }
      SourceDefinition definition =
          declared != null ? declared : SourceDefinition.readRequested(name, settings);
      settings.refuseSecrets();
      registry.vault.load();
      if (definition.credential() instanceof String credential) {
        settings.get("credential").blame(() -> registry.vault.get(credential));
      }
      Captures.Checked checked =
          settings
              .get("url")
              .blame(() -> registry.captures.check(definition, NO_TABLES, NO_TABLES, null));
      StoredSource stored =
          registry.captures.register(
              checked,
              declared != null ? null : settings.redacted(),
              registry.files().getOrDefault(name, ""),
              Sessions.OWN);
      if (!Sessions.OWN.equals(stored.runBy())) {
        throw Rejection.conflict("name", "The source " + name + " is enabled already.");
      }
      new Takeover(registry, stored, definition).run();
      return registry.captures.find(name).orElseThrow();
    }
  }
}
