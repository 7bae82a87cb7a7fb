package dev.tailrace.group;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Rejection;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.StoredGroup;
import java.util.List;
import java.util.stream.Stream;

/// Storing, rotating and dropping credentials at run time. No method returns a secret.
public final class CredentialOperations {

  /// @param usedBy such as `group orders`
  public record CredentialReport(String name, boolean fromFile, List<String> usedBy) {}

  private final Registry registry;

  public CredentialOperations(Registry registry) {
    this.registry = registry;
  }

  public List<CredentialReport> list() {
    registry.vault.load();
    List<StoredGroup> stored = registry.home.groups().all();
    return registry.vault.names().stream().map(name -> report(name, stored)).toList();
  }

  /// Its user, policy or client id, which is no secret.
  public String identity(String name) {
    registry.vault.load();
    return registry.vault.get(name).identity();
  }

  /// Stores a credential, or replaces its value. Those who use it reconnect within a second.
  public CredentialReport put(String name, Settings settings) {
    synchronized (registry) {
      requireStored(Settings.of("name", name).name());
      settings.allowOnly("identity", "secret");
      if (settings.entries().isEmpty()) {
        throw settings.get("secret").invalid("Give an identity, a secret, or both.");
      }
      Credential credential = CredentialDefinition.inline(settings);
      settings.get("secret").blame(() -> registry.vault.put(name, credential));
      return report(name);
    }
  }

  public void drop(String name) {
    synchronized (registry) {
      requireStored(name);
      registry.vault.load();
      if (!registry.vault.names().contains(name)) {
        throw Rejection.missing("name", "No credential is named " + name + ".");
      }
      List<String> users = report(name).usedBy();
      if (!users.isEmpty()) {
        throw Rejection.conflict(
            "name", "The credential %s is in use by %s.".formatted(name, users.getFirst()));
      }
      registry.vault.drop(name);
    }
  }

  private void requireStored(String name) {
    if (registry.vault.isFromFile(name)) {
      throw Rejection.conflict(
          "name",
          "The credential " + name + " comes from the configuration file. Change it there.");
    }
  }

  private CredentialReport report(String name) {
    return report(name, registry.home.groups().all());
  }

  private CredentialReport report(String name, List<StoredGroup> stored) {
    var sources =
        registry.storedSources().stream()
            .flatMap(source -> Stream.ofNullable(registry.declared.sourceOf(source.name(), source)))
            .filter(source -> name.equals(source.credential()))
            .map(source -> "source " + source.name());
    var groups =
        registry.groups.values().stream()
            .map(RunningGroup::definition)
            .filter(group -> group.credentials().contains(name))
            .map(group -> "group " + group.name());
    // A group that cannot run at present still needs its credentials.
    var idle =
        stored.stream()
            .filter(group ->
                Stream.of("credential", "hash")
                    .anyMatch(key -> group.definition().findValuesAsText(key).contains(name)))
            .map(group -> "group " + group.name());
    return new CredentialReport(
        name,
        registry.vault.isFromFile(name),
        Stream.concat(sources, Stream.concat(groups, idle)).distinct().toList());
  }
}
