package dev.tailrace.diff;

public record Summary(long inserts, long updates, long deletes) {
  public long total() {
    return inserts + updates + deletes;
  }
}
