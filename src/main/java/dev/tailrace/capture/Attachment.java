package dev.tailrace.capture;

import java.util.function.Consumer;

/// A feature beside groups that consumes sources.
public interface Attachment {
  /// Reads what it needs of a source from the home database.
  ///
  /// @return attaches it, before the source starts, and touches no database
  Consumer<Capture> load(String source);

  /// Whether disabling the source would cost it something.
  boolean uses(Capture capture);

  /// The source is being disabled.
  void detach(Capture capture);

  /// The source has stopped here, and may go on elsewhere.
  void release(Capture capture);
}
