package dev.tailrace.task;

import java.util.List;

/// What is to change in a graph.
///
/// @param starts new runs, which belong to the progress's group
/// @param suspends whether the root has failed too often
record Plan(Progress progress, List<Run> starts, boolean suspends) {

  static Plan of(Progress progress, List<Run> starts) {
    return new Plan(progress, starts, false);
  }
}
