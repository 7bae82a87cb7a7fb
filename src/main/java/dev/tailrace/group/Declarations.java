package dev.tailrace.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.capture.SourceDefinition;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.settings.Settings;
import dev.tailrace.source.postgres.BorrowedSlot;
import dev.tailrace.store.StoredSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// What the configuration file declares.
///
/// @param sqlCredential the lesser login that statements and tasks run as, if there is one
/// @param sources with `main`, whether the file defines it or not
public record Declarations(
    Map<String, SourceDefinition> sources,
    List<GroupDefinition> groups,
    Map<String, CredentialDefinition> credentials,
    long budgetBytes,
    @Nullable String sqlCredential) {

  private static final long DEFAULT_BUDGET = 10L << 30;

  List<GroupDefinition> groupsOf(String source) {
    return groups.stream().filter(group -> group.source().equals(source)).toList();
  }

  /// For each source, a digest of all that the file says of it and its groups, but for secrets.
  Map<String, String> digests() {
    var digests = new TreeMap<String, String>();
    sources.forEach((name, source) ->
        digests.put(
            name,
            UUID.nameUUIDFromBytes(
                    (source.name()
                            + " "
                            + (name.equals(SourceDefinition.MAIN) ? "" : source.url())
                            + source.polling()
                            + (source.borrowed() instanceof BorrowedSlot slot ? slot.logName() : "")
                            + groupsOf(name).stream()
                                .map(group -> group.name() + group.shown())
                                .sorted()
                                .collect(Collectors.joining()))
                        .getBytes(UTF_8))
                .toString()));
    return digests;
  }

  /// The file's definition, or else the one that was given through the API.
  @Nullable SourceDefinition sourceOf(String name, @Nullable StoredSource stored) {
    return sources.containsKey(name) || stored == null || stored.definition() == null
        ? sources.get(name)
        : SourceDefinition.read(name, new Settings(stored.definition()));
  }

  public static Declarations read(Settings root, PostgresUrl home) {
    root.allowOnly("sources", "groups", "credentials", "backlog", "sql");
    root.get("sql").allowOnly("credential");
    Settings login = root.get("sql").get("credential");
    var sources = new TreeMap<String, SourceDefinition>();
    sources.put(SourceDefinition.MAIN, SourceDefinition.main(home));
    root.get("sources")
        .named()
        .forEach((name, source) -> sources.put(name, SourceDefinition.read(name, source)));

    var groups = new ArrayList<GroupDefinition>();
    root.get("groups")
        .named()
        .forEach((name, settings) -> {
          groups.add(GroupDefinition.read(name, settings, sources.keySet()));
          if (groups.getLast().tables().patterns().isEmpty()) {
            throw settings
                .get("tables")
                .invalid("Name at least one table, such as [public.orders].");
          }
          if (groups.size() > GroupDefinition.MAX_GROUPS) {
            throw settings.invalid(
                "There may be at most " + GroupDefinition.MAX_GROUPS + " groups.");
          }
        });

    var credentials = new TreeMap<String, CredentialDefinition>();
    root.get("credentials")
        .named()
        .forEach((name, each) -> credentials.put(name, CredentialDefinition.read(name, each)));
    root.get("backlog").allowOnly("budget");
    return new Declarations(
        sources,
        groups,
        credentials,
        root.get("backlog").get("budget").bytes(DEFAULT_BUDGET),
        login.isAbsent() ? null : login.name());
  }
}
