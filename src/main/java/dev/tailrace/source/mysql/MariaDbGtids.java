package dev.tailrace.source.mysql;

import dev.tailrace.source.relay.Relay;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The last [GTID](https://mariadb.com/docs/server/ha-and-performance/standard-replication/gtid) of
/// each domain, such as `0-1-42`.
record MariaDbGtids(SortedMap<String, String> byDomain) implements Place {
  static MariaDbGtids parse(String text) {
    var byDomain = new TreeMap<String, String>();
    Stream.of(text.split(",", -1))
        .filter(gtid -> !gtid.isEmpty())
        .forEach(gtid -> byDomain.put(domainOf(gtid), gtid));
    return new MariaDbGtids(byDomain);
  }

  @Override
  public long tick() {
    long transactions = 0;
    for (String gtid : byDomain.values()) {
      transactions += sequenceOf(gtid);
    }
    return transactions * Relay.SLOTS;
  }

  @Override
  public boolean covers(Place other) {
    return other instanceof MariaDbGtids that
        && that.byDomain.values().stream().allMatch(this::has);
  }

  @Override
  public @Nullable Place after(@Nullable String gtid, FileOffset end) {
    if (gtid == null || has(gtid)) {
      return null;
    }
    var next = new TreeMap<>(byDomain);
    next.put(domainOf(gtid), gtid);
    return new MariaDbGtids(next);
  }

  String state() {
    return String.join(",", byDomain.values());
  }

  @Override
  public String text() {
    return "mariadb " + state();
  }

  private boolean has(String gtid) {
    return byDomain.get(domainOf(gtid)) instanceof String last
        && sequenceOf(last) >= sequenceOf(gtid);
  }

  private static String domainOf(String gtid) {
    return gtid.substring(0, gtid.indexOf('-'));
  }

  private static long sequenceOf(String gtid) {
    return Long.parseLong(gtid, gtid.lastIndexOf('-') + 1, gtid.length(), 10);
  }
}
