package dev.tailrace.source.mysql;

import org.jspecify.annotations.Nullable;

/// A place between two transactions of a binlog.
sealed interface Place permits FileOffset, MariaDbGtids, MysqlGtids {
  static Place parse(String text) {
    String rest = text.substring(text.indexOf(' ') + 1);
    return switch (text.substring(0, text.indexOf(' '))) {
      case "mariadb" -> MariaDbGtids.parse(rest);
      case "mysql" -> new MysqlGtids(rest);
      default ->
          new FileOffset(
              rest.substring(0, rest.lastIndexOf(':')),
              Long.parseLong(rest.substring(rest.lastIndexOf(':') + 1)));
    };
  }

  /// See [Relay]. By GTID it is the same on every server that has the same transactions.
  long tick();

  /// Whether all that comes before another place of the same kind comes before this one.
  boolean covers(Place other);

  /// The place after a transaction.
  ///
  /// @param gtid null if it has none
  /// @return null if the transaction does not follow from here
  @Nullable Place after(@Nullable String gtid, FileOffset end);

  /// What [#parse] reads.
  String text();
}
