package dev.tailrace.statement;

import java.util.List;
import org.jspecify.annotations.Nullable;

/// Where a script's results go. A method may wait, which holds the statement back.
public interface Results {
  /// @param type PostgreSQL's name for it, such as `integer`
  record Heading(String name, String type) {}

  void columns(List<Heading> columns);

  void row(List<@Nullable String> values);

  /// Ends each statement that succeeds.
  void tag(String tag);

  void notice(String message);
}
