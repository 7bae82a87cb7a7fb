package dev.tailrace.stream;

import dev.tailrace.capture.Attachment;
import dev.tailrace.capture.Budget;
import dev.tailrace.capture.Capture;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Moved;
import dev.tailrace.change.TableName;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.Home;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/// A [Feed] for each source that this replica runs.
public final class Feeds implements Attachment, SourceFeeds {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final Duration MOMENT = Duration.ofMillis(200);

  private final Home home;
  private final Budget budget;
  private final Map<String, Feed> feeds = new ConcurrentHashMap<>();

  public Feeds(Home home, Budget budget) {
    this.home = home;
    this.budget = budget;
  }

  @Override
  public Consumer<Capture> load(String source) {
    var store = new FeedStore(home, source);
    List<TableName> tables = store.tracked().values().stream().map(table -> table.name).toList();
    return capture -> {
      var feed = new Feed(capture, store, budget, tables);
      feeds.put(source, feed);
      feed.start();
    };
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
  public void release(Capture capture) {
    if (feeds.remove(capture.definition().name()) instanceof Feed feed) {
      feed.close();
    }
  }

  /// A source that is known to lag gets only a moment, since the statement may not even use it.
  @Override
  public Freshness catchUp(String source) {
    if (!(feeds.get(source) instanceof Feed feed)) {
      return Freshness.BEHIND;
    }
    Freshness reached = feed.catchUp(Instant.now().plus(feed.lagging ? MOMENT : PATIENCE));
    if (reached == Freshness.BEHIND && feed.capture.isStopping()) {
      throw new Moved();
    }
    return reached;
  }

  @Override
  public void make(String source, Plan plan) {
    if (!(feeds.get(source) instanceof Feed feed) || feed.capture.isStopping()) {
      throw Failure.passing(
          "No replica runs the source " + source + " at present.\ntailrace status says why.");
    }
    var name = new TableName(plan.schema(), plan.table());
    try (var tracking =
        new Tracking(
            feed, new FeedStore(home, source), name, Settings.of("table", name.toString()))) {
      int tracked = tracking.track(plan.withRows(), plan.atHome());
      StreamOperations.alter(
          home,
          "SELECT tailrace.create_stream(%s, %s, %s)"
              .formatted(plan.view(), tracked, plan.options()));
    }
  }
}
