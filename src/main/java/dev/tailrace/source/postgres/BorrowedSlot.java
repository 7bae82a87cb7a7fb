package dev.tailrace.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import java.util.Optional;

/// The names of a slot and a publication that someone else has made, and that Tailrace only reads.
public record BorrowedSlot(String slot, String publication) {
  /// No slot's name has one, so it also tells these logs from Tailrace's own.
  private static final String SEPARATOR = "/";

  /// PostgreSQL cuts a longer name short, which could make it another's.
  private static final int MAX_NAME_BYTES = 63;

  public static String slotName(String text) {
    if (!text.matches("[a-z0-9_]{1," + MAX_NAME_BYTES + "}")) {
      throw Failure.invalid(
          "A slot's name has up to 63 lower-case letters, digits and underscores.");
    }
    return text;
  }

  public static String publicationName(String text) {
    if (!text.matches("\\P{Cntrl}+") || text.getBytes(UTF_8).length > MAX_NAME_BYTES) {
      throw Failure.invalid("A publication's name has 1 to 63 bytes, and no control character.");
    }
    return text;
  }

  /// Empty for a log of Tailrace's own.
  public static Optional<BorrowedSlot> ofLog(String logName) {
    String[] names = logName.split(SEPARATOR, 2);
    return names.length == 2 ? Optional.of(new BorrowedSlot(names[0], names[1])) : Optional.empty();
  }

  /// It is stored with the checkpoint, which means nothing under other names.
  public String logName() {
    return slot + SEPARATOR + publication;
  }

  /// What a DBA runs first, while the role cannot log in and so nothing more can be found out.
  public Finding roleScript(String role) {
    return Finding.advice(
        "If the role " + role + " is not set up yet, a DBA can start with this script:",
        SetUpScript.beforeLogin(role, this));
  }

  @Override
  public String toString() {
    return "the slot " + slot + " and the publication " + publication;
  }
}
