package dev.tailrace.stream;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.capture.Attachment;
import dev.tailrace.capture.Budget;
import dev.tailrace.capture.Capture;
import dev.tailrace.change.TableName;
import dev.tailrace.store.Home;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/// A [Feed] for each enabled source.
public final class Feeds implements Attachment {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration MOMENT = Duration.ofMillis(200);

  private final Home home;
  private final Budget budget;
  private final Map<String, Feed> feeds = new ConcurrentHashMap<>();
  private final Map<String, List<TableName>> stored = new ConcurrentHashMap<>();

  public Feeds(Home home, Budget budget) {
    this.home = home;
    this.budget = budget;
  }

  @Override
  public void load() {
    home.sources()
        .all()
        .forEach(source ->
            stored.put(
                source.name(),
                new FeedStore(home, source.name())
                    .tracked().values().stream().map(table -> table.name).toList()));
  }

  @Override
  public void attach(Capture capture) {
    String name = capture.definition().name();
    var feed =
        new Feed(
            capture,
            new FeedStore(home, name),
            budget,
            requireNonNullElse(stored.remove(name), List.of()));
    feeds.put(name, feed);
    feed.start();
  }

  @Override
  public boolean uses(Capture capture) {
    return home.database()
        .sql()
        .row(
            "SELECT EXISTS (SELECT FROM tailrace.stream_states WHERE source = $1 AND invalid_reason IS NULL)",
            capture.definition().name())
        .getBoolean(0);
  }

  @Override
  public void detach(Capture capture) {
    if (feeds.get(capture.definition().name()) instanceof Feed feed) {
      feed.abandon();
      capture.detach(feed.inbox);
      feeds.remove(capture.definition().name());
    }
  }

  @Override
  public void close() {
    feeds.values().forEach(Feed::close);
  }

  Feed of(Capture capture) {
    return requireNonNull(feeds.get(capture.definition().name()));
  }

  /// Waits until streams show all that has been committed so far, and says for which sources they
  /// do. One that is known to lag gets only a moment, since the statement may not even use it.
  Map<Feed.Freshness, String> catchUp() {
    Instant start = Instant.now();
    return feeds.entrySet().stream()
        .filter(feed -> feed.getValue().hasTables())
        .collect(
            Collectors.groupingBy(
                feed ->
                    feed.getValue()
                        .catchUp(
                            feed.getValue().lagging
                                ? Instant.now().plus(MOMENT)
                                : start.plus(PATIENCE)),
                Collectors.mapping(Map.Entry::getKey, Collectors.joining(","))));
  }

  void hastenUpkeep() {
    feeds.values().forEach(feed -> feed.upkeep.hasten());
  }
}
