package dev.tailrace.cloud;

import java.time.Instant;

/// A secret that is good for a while.
public record Token(String value, Instant expiry) {
  @Override
  public String toString() {
    return "a token until " + expiry;
  }
}
