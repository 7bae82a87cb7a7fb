package dev.tailrace.group;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Signal;
import dev.tailrace.store.CredentialStore;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/// Every credential, from the configuration file and from the home database, read again each
/// second. Whatever uses one notices a new value by itself.
final class Vault implements Credentials, AutoCloseable {

  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final Map<String, CredentialDefinition> fromFile;
  private final CredentialStore store;
  private final Signal closing = new Signal();
  private Map<String, Supplier<Credential>> stored = Map.of();
  private volatile Map<String, Supplier<Credential>> current = Map.of();

  Vault(Map<String, CredentialDefinition> fromFile, CredentialStore store) {
    this.fromFile = fromFile;
    this.store = store;
    resolve();
  }

  void watch() {
    Thread.ofVirtual()
        .name("credentials")
        .start(() -> {
          while (!closing.await(INTERVAL)) {
            try {
              load();
            } catch (Failure _) {
              resolve(); // The files rotate while the home is down.
            }
          }
        });
  }

  @Override
  public Credential get(String name) {
    if (current.get(name) instanceof Supplier<Credential> credential) {
      return credential.get();
    }
    throw Failure.invalid(
        "No credential is named " + name + ".\nAdd it to the file, or store it through the API.");
  }

  Set<String> names() {
    return current.keySet();
  }

  boolean isFromFile(String name) {
    return fromFile.containsKey(name);
  }

  synchronized void load() {
    stored = store.all();
    resolve();
  }

  void put(String name, Credential credential) {
    store.put(name, credential);
    load();
  }

  void drop(String name) {
    store.drop(name);
    load();
  }

  @Override
  public void close() {
    closing.raise();
  }

  private synchronized void resolve() {
    var all = new TreeMap<String, Supplier<Credential>>();
    stored.forEach((name, credential) -> all.put(name, settled(credential)));
    fromFile.forEach((name, credential) -> all.put(name, settled(credential.value())));
    current = all;
  }

  /// Reads the value now, so that asking for it later never waits.
  private static Supplier<Credential> settled(Supplier<Credential> source) {
    try {
      Credential value = source.get();
      return () -> value;
    } catch (Failure failure) {
      return () -> {
        throw failure;
      };
    }
  }
}
