package dev.tailrace.monitor;

/// What this instance knows of its lease, and of the other replicas.
public final class ReplicaStatus {
  private final Condition condition;
  private volatile int replicas;
  private volatile long unownedSources;

  ReplicaStatus(Condition condition) {
    this.condition = condition;
  }

  public Condition condition() {
    return condition;
  }

  public void seen(int members, long sourcesWithoutOwner) {
    replicas = members;
    unownedSources = sourcesWithoutOwner;
  }

  int replicas() {
    return replicas;
  }

  long unownedSources() {
    return unownedSources;
  }
}
