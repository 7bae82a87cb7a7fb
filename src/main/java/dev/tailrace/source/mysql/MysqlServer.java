package dev.tailrace.source.mysql;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Failure;
import dev.tailrace.source.relay.Line;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/// A server's settings, and where its binlog begins and ends.
record MysqlServer(Line line) {
  boolean isMariaDb() {
    return line.row("SELECT version()").getString(0).contains("MariaDB");
  }

  /// What keeps its binlog from having every change in full.
  List<Failure> faults() {
    var settings = new HashMap<String, String>();
    line.rows(
            "SHOW GLOBAL VARIABLES WHERE variable_name IN ('log_bin', 'binlog_format', 'binlog_row_image', 'binlog_row_metadata', 'binlog_row_value_options', 'read_only', 'log_slave_updates', 'log_replica_updates')")
        .forEach(row -> settings.put(row.getString(0), row.getString(1)));
    if (!settings.containsKey("binlog_row_metadata")) {
      return List.of(
          line.invalid(
              "the server is too old", "Tailrace needs MySQL 8 or MariaDB 10.5, or later."));
    }
    var faults = new ArrayList<Failure>();
    if (!"ON".equals(settings.get("log_bin"))) {
      faults.add(
          line.invalid(
              "log_bin is off",
              "Put log_bin and a server_id in the server's option file, and restart it."));
    }
    new TreeMap<>(
            Map.of(
                "binlog_format",
                "ROW",
                "binlog_row_image",
                "FULL",
                "binlog_row_metadata",
                "FULL",
                "binlog_row_value_options",
                ""))
        .forEach((name, needed) -> {
          if (!settings.getOrDefault(name, needed).equals(needed)) {
            faults.add(
                line.invalid(
                    "%s is \"%s\"".formatted(name, settings.get(name)),
                    "Run SET GLOBAL %s = '%s'; put that in the option file too, and have applications connect anew."
                        .formatted(name, needed)));
          }
        });
    if (!"OFF".equals(settings.get("read_only"))
        && "OFF"
            .equals(
                settings.getOrDefault("log_replica_updates", settings.get("log_slave_updates")))) {
      faults.add(
          line.invalid(
              "it is read-only, and does not log what it replicates",
              "Name the primary, or restart this server with log_slave_updates."));
    }
    return faults;
  }

  /// The end of the binlog, in the best terms that the server has.
  Place end() {
    if (isMariaDb()) {
      return MariaDbGtids.parse(variable("gtid_binlog_pos"));
    }
    return variable("gtid_mode").equals("ON")
        ? new MysqlGtids(variable("gtid_executed"))
        : endOfFile();
  }

  /// The same, in the terms of another place.
  Place endLike(Place other) {
    return switch (other) {
      case MariaDbGtids _ -> MariaDbGtids.parse(variable("gtid_binlog_pos"));
      case MysqlGtids _ -> new MysqlGtids(variable("gtid_executed"));
      case FileOffset _ -> endOfFile();
    };
  }

  /// Where the oldest file begins, in the terms of another place.
  Place startLike(Place other) {
    FileOffset oldest = files().getFirst();
    return switch (other) {
      case MariaDbGtids _ ->
          MariaDbGtids.parse(
              requireNonNullElse(
                  line.row(
                          "SELECT binlog_gtid_pos(%s, %d)"
                              .formatted(
                                  MysqlSession.literal(oldest.file()), FileOffset.FIRST_EVENT))
                      .getString(0),
                  ""));
      case MysqlGtids _ -> new MysqlGtids(variable("gtid_purged"));
      case FileOffset _ -> oldest;
    };
  }

  /// The start of each, oldest first.
  List<FileOffset> files() {
    return line.rows("SHOW BINARY LOGS").stream()
        .map(row -> new FileOffset(row.getString(0), 0))
        .toList();
  }

  long id() {
    return Long.parseLong(variable("server_id"));
  }

  FileOffset endOfFile() {
    var status = status();
    return new FileOffset(status.getString(0), Long.parseLong(String.valueOf(status.getValue(1))));
  }

  /// On MariaDB, how far the binlog's transactions can be seen: by this connection's snapshot, if
  /// it has one.
  FileOffset visible() {
    var status = new HashMap<String, String>();
    line.rows("SHOW STATUS LIKE 'binlog\\_snapshot\\_%'")
        .forEach(row -> status.put(row.getString(0).toLowerCase(Locale.ROOT), row.getString(1)));
    return new FileOffset(
        requireNonNull(status.get("binlog_snapshot_file")),
        Long.parseLong(requireNonNull(status.get("binlog_snapshot_position"))));
  }

  /// Which databases `binlog_do_db` and `binlog_ignore_db` leave in the binlog.
  Predicate<String> logged() {
    var status = status();
    List<String> only = List.of(status.getString(2).split(",", -1));
    List<String> ignored = List.of(status.getString(3).split(",", -1));
    return database ->
        only.equals(List.of("")) ? !ignored.contains(database) : only.contains(database);
  }

  /// The XA transactions that are prepared, or none if the login may not ask.
  Set<List<String>> prepared() {
    try {
      return line
          .rows(isMariaDb() ? "XA RECOVER FORMAT = 'SQL'" : "XA RECOVER CONVERT XID")
          .stream()
          .map(row -> List.of(String.valueOf(row.getValue(0)), String.valueOf(row.getValue(3))))
          .collect(Collectors.toSet());
    } catch (Failure failure) {
      if (failure.kind() == Failure.Kind.INVALID || failure.getMessage().contains("XAER_RMERR")) {
        return Set.of();
      }
      throw failure;
    }
  }

  long clockMicros() {
    return line.row("SELECT CAST(unix_timestamp(now(6)) * 1000000 AS SIGNED)").getLong(0);
  }

  /// MySQL 8.2 renamed the statement.
  private io.vertx.mutiny.sqlclient.Row status() {
    String version = line.row("SELECT version()").getString(0);
    return line
        .rows(
            version.contains("MariaDB") || version.matches("8\\.[01]\\..*")
                ? "SHOW MASTER STATUS"
                : "SHOW BINARY LOG STATUS")
        .stream()
        .findFirst()
        .orElseThrow(() ->
            line.invalid(
                "log_bin is off", "Put log_bin in the server's option file, and restart it."));
  }

  private String variable(String name) {
    return line.row("SELECT CAST(@@global." + name + " AS CHAR)").getString(0);
  }
}
