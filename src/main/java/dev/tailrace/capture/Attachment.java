package dev.tailrace.capture;

/// A feature beside groups that consumes sources.
public interface Attachment extends AutoCloseable {
  /// Reads what [#attach] needs from the home database.
  void load();

  /// Called before a source starts. It touches no database.
  void attach(Capture capture);

  /// Whether disabling the source would cost it something.
  boolean uses(Capture capture);

  /// The source is being disabled.
  void detach(Capture capture);

  @Override
  void close();
}
