package dev.tailrace.diff;

import dev.tailrace.settings.Settings;

/// A job that sends its differences runs on the replica that has the group.
public interface DiffStarts {
  DiffJobReport start(Settings request);
}
