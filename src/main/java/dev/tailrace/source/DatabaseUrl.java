package dev.tailrace.source;

import io.vertx.mutiny.core.Vertx;

/// Where a database of any kind is. Its text shows no password, and two that are equal reach the
/// same database as the same user.
public interface DatabaseUrl {
  Tables tables(Vertx vertx);
}
