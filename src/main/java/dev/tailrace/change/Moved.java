package dev.tailrace.change;

/// A request has reached a replica that does not run its source, or is letting go of it. Nothing
/// has been done, so it may be made again.
public final class Moved extends RuntimeException {
  private static final long serialVersionUID = 1;

  public Moved() {
    super(null, null, false, false);
  }
}
