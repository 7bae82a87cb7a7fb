package dev.tailrace.group;

/// Ending a source. It waits, and is for a virtual thread.
public interface Sources {
  /// Drops the source's groups, removes its slot and publication, and restores its tables.
  void disable(String name, boolean force);
}
