package dev.tailrace.stream;

import dev.tailrace.change.Failure;
import dev.tailrace.store.Home;
import java.util.Map;
import java.util.stream.Collectors;

/// Brings every source's streams up to date before a transaction reads them.
public record Freshening(Home home, SourceFeeds feeds) {
  /// Says how far each source has come, as lists with commas.
  Map<SourceFeeds.Freshness, String> catchUp() {
    return home
        .database()
        .sql()
        .list(
            "SELECT DISTINCT source FROM tailrace.tracked_tables WHERE broken_because IS NULL",
            row -> row.getString(0))
        .stream()
        .collect(Collectors.groupingBy(this::catchUp, Collectors.joining(",")));
  }

  /// The second try is for the replica that takes over from one that died during the first.
  private SourceFeeds.Freshness catchUp(String source) {
    for (int tries = 0; tries < 2; tries++) {
      try {
        return feeds.catchUp(source);
      } catch (Failure _) {
        // The statement fails if it reads one of the source's streams.
      }
    }
    return SourceFeeds.Freshness.BEHIND;
  }
}
