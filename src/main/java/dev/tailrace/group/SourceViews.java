package dev.tailrace.group;

import dev.tailrace.monitor.Trend;
import java.util.List;

/// A source as the replica that runs it sees it.
public interface SourceViews {
  /// @param trend of all its groups together
  record View(SourceReport source, List<GroupReport> groups, Trend.Series trend) {}

  View view(String source);
}
