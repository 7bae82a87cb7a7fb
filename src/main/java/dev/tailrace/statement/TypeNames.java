package dev.tailrace.statement;

import static java.util.Objects.requireNonNull;

import dev.tailrace.stream.SqlSession;
import dev.tailrace.stream.SqlSessions;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/// The names of types, by oid. It asks on a session of its own, because the one that needs a name
/// is in the middle of a reply.
public final class TypeNames {
  /// Lower oids are built in.
  private static final int FIRST_USER_OID = 16_384;

  private final Map<Long, String> known = new ConcurrentHashMap<>();

  String of(long oid, SqlSessions sessions) {
    if (!known.containsKey(oid)) {
      try (SqlSession session = sessions.open()) {
        session
            .rows(
                "SELECT oid, pg_catalog.format_type(oid, NULL) FROM pg_catalog.pg_type WHERE oid = %d OR oid < %d"
                    .formatted(oid, known.isEmpty() ? FIRST_USER_OID : 0))
            .forEach(row ->
                known.put(
                    Long.valueOf(requireNonNull(row.getFirst())), requireNonNull(row.getLast())));
      }
    }
    // A type whose CREATE has not committed is hidden from other sessions.
    return known.getOrDefault(oid, "unknown");
  }
}
