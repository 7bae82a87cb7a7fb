package dev.tailrace.group;

import dev.tailrace.change.Credential;
import dev.tailrace.change.SecretFile;
import dev.tailrace.settings.Settings;
import java.nio.file.Path;
import java.util.function.Supplier;

/// A credential of the configuration file. One whose secret is in a file is read again as it
/// rotates.
public record CredentialDefinition(Supplier<Credential> value) {

  private static final int MAX_SECRET_CHARACTERS = 64 * 1024;

  public static CredentialDefinition read(String name, Settings settings) {
    settings.allowOnly("identity", "secret", "file");
    Credential given = inline(settings);
    if (settings.get("file").isAbsent()) {
      return new CredentialDefinition(() -> given);
    }
    if (!settings.get("secret").isAbsent()) {
      throw settings.get("file").invalid("Give a secret or a file, not both.");
    }
    Path file = Path.of(settings.get("file").text());
    var _ = settings.get("file").parse(_ -> secretIn(file, name));
    return new CredentialDefinition(() -> new Credential(given.identity(), secretIn(file, name)));
  }

  static Credential inline(Settings settings) {
    var credential =
        new Credential(settings.get("identity").text(""), settings.get("secret").text(""));
    if (credential.secret().length() > MAX_SECRET_CHARACTERS) {
      throw settings
          .get("secret")
          .invalid("A secret has at most " + MAX_SECRET_CHARACTERS + " characters.");
    }
    return credential;
  }

  private static String secretIn(Path file, String name) {
    return SecretFile.read(file, "the credential " + name);
  }
}
