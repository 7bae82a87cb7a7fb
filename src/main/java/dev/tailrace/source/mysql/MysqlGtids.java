package dev.tailrace.source.mysql;

import com.github.shyiko.mysql.binlog.GtidSet;
import dev.tailrace.source.relay.Relay;
import org.jspecify.annotations.Nullable;

/// The exact set of transactions, with its holes.
record MysqlGtids(String set) implements Place {
  MysqlGtids {
    set = set.replace("\n", "");
  }

  GtidSet parsed() {
    return new GtidSet(set);
  }

  @Override
  public long tick() {
    return parsed().getUUIDSets().stream()
            .flatMap(server -> server.getIntervals().stream())
            .mapToLong(range -> range.getEnd() - range.getStart() + 1)
            .sum()
        * Relay.SLOTS;
  }

  @Override
  public boolean covers(Place other) {
    return other instanceof MysqlGtids that && that.parsed().isContainedWithin(parsed());
  }

  @Override
  public @Nullable Place after(@Nullable String gtid, FileOffset end) {
    GtidSet next = parsed();
    return gtid != null && next.add(gtid) ? new MysqlGtids(next.toString()) : null;
  }

  @Override
  public String text() {
    return "mysql " + set;
  }
}
