package dev.tailrace.diff;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.group.GroupInlet;
import dev.tailrace.group.Registry;
import dev.tailrace.settings.Settings;
import org.jspecify.annotations.Nullable;

/// What a job is asked to do.
///
/// @param shown the request as it is stored and reported
record DiffJobRequest(Table old, Table now, DiffOptions options, Goal goal, JsonNode shown) {
  /// @param source null for the home database
  record Table(@Nullable SourceDefinition source, String name) {}

  sealed interface Goal {
    record Changes() implements Goal {}

    record Script() implements Goal {}

    record Apply() implements Goal {}

    record Send(String group) implements Goal {}
  }

  private static final int MAX_CHARACTERS = 64 * 1024;

  static DiffJobRequest read(Settings request, Registry registry) {
    request.allowOnly(
        "old",
        "new",
        "old-source",
        "new-source",
        "key",
        "ignore",
        "where",
        "tolerance",
        "group",
        "apply",
        "script");
    if (request.redacted().toString().length() > MAX_CHARACTERS) {
      throw request.invalid("A request for a diff has at most " + MAX_CHARACTERS + " characters.");
    }
    return new DiffJobRequest(
        table(request, "old", registry),
        table(request, "new", registry),
        DiffOptions.read(request),
        goal(request, registry),
        request.redacted());
  }

  private static Table table(Settings request, String side, Registry registry) {
    Settings table = request.get(side);
    if (table.text().isBlank() || table.text().contains("://")) {
      throw table.invalid("Name a table or a view. A job reads no file and takes no URL.");
    }
    Settings source = request.get(side + "-source");
    return new Table(
        source.isAbsent()
            ? null
            : registry
                .source(source.name())
                .orElseThrow(() -> source.invalid("No source is named " + source.name() + ".")),
        table.text());
  }

  private static Goal goal(Settings request, Registry registry) {
    Settings group = request.get("group");
    boolean apply = request.get("apply").flag(false);
    boolean script = request.get("script").flag(false);
    if ((apply && script) || ((apply || script) && !group.isAbsent())) {
      throw request
          .get(apply ? "apply" : "script")
          .invalid("Choose one of group, apply and script.");
    }
    if (group.isAbsent()) {
      return apply ? new Goal.Apply() : script ? new Goal.Script() : new Goal.Changes();
    }
    if (!new GroupInlet(registry).exists(group.name())) {
      throw group.invalid("No group is named " + group.name() + ".");
    }
    return new Goal.Send(group.name());
  }
}
