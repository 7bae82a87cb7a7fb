package dev.tailrace.importer;

/// What the reader has to know of one setting. It never holds a value that may be secret.
public record Remark(Kind kind, String setting, String reason) {

  /// From the gravest down.
  public enum Kind {
    /// Going without it could expose data or misdirect events, so the file must not start.
    UNRESOLVED,
    /// It has no counterpart.
    LEFT_OUT,
    /// Its counterpart behaves differently.
    CHANGED,
    /// The connector's configuration does not say.
    ASSUMED,
    /// It tunes machinery that Tailrace does not have.
    NOT_NEEDED
  }

  public Remark {
    // A hash mask's salt is part of its key.
    setting = oneLine(setting.replaceFirst("(?is)(\\.salt\\.).*", "$1***"));
    reason = oneLine(reason);
  }

  /// A line break would end the comment that a remark is printed in.
  private static String oneLine(String text) {
    return text.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", "?");
  }

  @Override
  public String toString() {
    return "%s %s: %s".formatted(kind.name().replace('_', ' '), setting, reason);
  }
}
