package dev.tailrace.group;

import dev.tailrace.monitor.Trend;
import dev.tailrace.settings.Settings;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// What users do to groups at run time. Each method waits, and is for a virtual thread.
public interface Groups {
  /// @param changes the latest, newest first
  record Live(Trend.Series trend, List<Tail.Entry> changes) {}

  GroupReport get(String name);

  /// A group's changes are sampled only for a few seconds after each call.
  Live watch(String name);

  /// Returns once every later change to the group's tables will be delivered.
  ///
  /// @param request the group's settings, and its `name`
  GroupReport create(Settings request);

  GroupReport setPaused(String name, boolean paused);

  void drop(String name, boolean force);

  /// Returns once every later change to these tables will be delivered.
  GroupReport addTables(String name, Settings request);

  /// With `force`, the table's changes that have not been read yet are lost. Those in the backlog
  /// stay.
  GroupReport removeTable(String name, String table, boolean force);

  List<DeadLetterReport> deadLetters(String name, long after, int limit);

  /// Sends one dead letter again, or all, and returns how many.
  long replayDeadLetters(String name, @Nullable Long id);

  long discardDeadLetters(String name, @Nullable Long id);
}
