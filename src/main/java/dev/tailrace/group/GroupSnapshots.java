package dev.tailrace.group;

import dev.tailrace.settings.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// Asking for a group's snapshots, and following them. Each method waits, and is for a virtual
/// thread.
public interface GroupSnapshots {
  List<SnapshotReport> list(String group);

  /// @param request may have a `table`, a `where` and `replace`
  List<SnapshotReport> start(String group, Settings request);

  /// Gives up those that are under way, and declines those that are offered.
  void cancel(String group, @Nullable String table);
}
