package dev.tailrace.faults;

enum Fault {
  KILL_REPLICA(6),
  FREEZE_REPLICA(2),
  CRASH_SOURCE(2),
  CRASH_HOME(2),
  CRASH_BROKER(1),
  FREEZE_BROKER(2),
  PROMOTE_STANDBY(1),
  CUT_CONNECTIONS(6),
  STALL_CONNECTIONS(3),
  HALF_OPEN_CONNECTIONS(1),
  FILL_BACKLOG(1);

  /// How often it comes, against the others.
  final int weight;

  Fault(int weight) {
    this.weight = weight;
  }
}
