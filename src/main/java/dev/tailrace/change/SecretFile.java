package dev.tailrace.change;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/// A file that holds one secret, and that may be replaced at any time.
public final class SecretFile {
  private SecretFile() {}

  /// Editors add a line break, and some a byte order mark. Neither is part of the secret.
  ///
  /// @param owner what names the file, such as "the credential hook"
  public static String read(Path file, String owner) {
    try {
      return Files.readString(file).replaceFirst("^\uFEFF", "").replaceFirst("[\r\n]+\\z", "");
    } catch (IOException _) {
      throw Failure.invalid(
          "The file %s of %s cannot be read as UTF-8 text.".formatted(file, owner));
    }
  }
}
