package dev.tailrace.change;

/// A well-formed request that the present state rules out. Nothing has been changed.
public final class Rejection extends RuntimeException {

  private static final long serialVersionUID = 1;

  public enum Reason {
    MISSING,
    CONFLICT
  }

  private final Reason reason;
  private final String field;

  private Rejection(Reason reason, String field, String message) {
    super(message, null, false, false);
    this.reason = reason;
    this.field = field;
  }

  public static Rejection missing(String field, String message) {
    return new Rejection(Reason.MISSING, field, message);
  }

  public static Rejection conflict(String field, String message) {
    return new Rejection(Reason.CONFLICT, field, message);
  }

  public static Rejection undelivered(String what) {
    return conflict(
        "force",
        what + " has events that are not delivered. Wait for them, or lose them with force=true.");
  }

  public Reason reason() {
    return reason;
  }

  public String field() {
    return field;
  }
}
