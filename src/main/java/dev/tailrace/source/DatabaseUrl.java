package dev.tailrace.source;

import dev.tailrace.change.Credential;
import dev.tailrace.change.ValueCodec;
import io.vertx.mutiny.core.Vertx;
import java.net.URI;
import java.util.UUID;
import java.util.function.Supplier;

/// Where a database of any kind is. Its text shows no password, and two that are equal reach the
/// same database as the same user.
public interface DatabaseUrl {
  Tables tables(Vertx vertx);

  /// Such as `postgresql`.
  String scheme();

  /// The start of its events' `source`, such as `sql://db1/shop`.
  URI address();

  boolean hasPassword();

  /// The same place, with a login that is asked for at each new connection.
  DatabaseUrl withLogin(Supplier<Credential> login);

  /// The codec that [Tables#describe] gives to a column of this type. It needs no connection.
  ///
  /// @param type see [dev.tailrace.change.Column#type]
  ValueCodec codec(String type);

  /// Ends the connections of a replica that has been deposed, and may be frozen with the log or a
  /// lock in hand.
  void evict(Vertx vertx, UUID replica);

  /// The database as a source whose own log is read. It opens no connection yet.
  Source source(Vertx vertx);
}
