package dev.tailrace.stream;

import static java.util.Objects.requireNonNull;

import dev.tailrace.capture.Capture;
import dev.tailrace.capture.SnapshotDesk;
import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TablePattern;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.TableSelection;
import dev.tailrace.settings.Settings;
import dev.tailrace.source.SourceLog;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/// Brings a table to where a stream can be made on it, and keeps it there until this is closed. A
/// source does that for one table at a time.
final class Tracking implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  /// While a trigger waits for its lock, each try may queue the application's writes for a moment.
  private static final Duration RETRY = Duration.ofSeconds(1);

  private final Feed feed;
  private final Capture capture;
  private final FeedStore store;
  private final TableName name;
  private final Settings setting;

  /// @param setting what a mistake is put down to
  Tracking(Feed feed, FeedStore store, TableName name, Settings setting) {
    this.feed = feed;
    this.capture = feed.capture;
    this.store = store;
    this.name = name;
    this.setting = setting;
    feed.making.lock();
  }

  /// Returns the tracked table's number, once the feed has all that was committed before the call.
  int track(boolean withRows, boolean atHome) {
    capture.awaitCaptured(new TableSelection(List.of()));
    var selection = setting.blame(() -> new TableSelection(List.of(TablePattern.of(name))));
    long id =
        capture
            .log()
            .idOf(name)
            .orElseThrow(() -> setting.invalid("The table " + name + " does not exist."));
    setting.blame(() -> capture.checkTables(selection, true));
    if (SourceLog.ROW_SECURITY.equals(capture.log().obstaclesToStreams(Set.of(id)).get(id))) {
      requireFit(id); // Before capturing it changes its replica identity.
    }
    TableName capturedAs = capture.tables().find(id).map(CapturedTable::name).orElse(name);
    feed.upkeep.claim = new Upkeep.Claim(id, capturedAs);
    while (!feed.onThread(feed.upkeep::select)) {
      pause(RETRY);
    }
    capture.awaitCaptured(selection);
    requireFit(id);
    TableSchema schema =
        capture
            .log()
            .describe(id)
            .orElseThrow(() -> setting.invalid("The table " + name + " has been dropped."));
    int seen =
        feed.onThread(
            writer -> writer.tracked().get(id) instanceof Tracked table ? table.layoutVersion : 0);
    catchUp();
    int tracked =
        feed.onThread(writer -> {
          writer.reloadTables();
          if (!(writer.tracked().get(id) instanceof Tracked table)) {
            store.track(schema, capturedAs, atHome);
            writer.reloadTables();
          } else if (table.layoutVersion == seen && writer.follow(table, schema) == null) {
            store.track(schema, capturedAs, atHome);
            writer.reloadTables();
          }
          return requireNonNull(writer.tracked().get(id)).id;
        });
    if (withRows) {
      scan(id);
      requireFit(id);
      catchUp();
    }
    return tracked;
  }

  @Override
  public void close() {
    feed.upkeep.claim = null;
    feed.upkeep.hasten();
    feed.making.unlock();
  }

  private void requireFit(long id) {
    if (capture.log().obstaclesToStreams(Set.of(id)).get(id) instanceof String obstacle) {
      throw setting.invalid("There can be no stream on %s: %s.".formatted(name, obstacle));
    }
  }

  private void catchUp() {
    if (feed.catchUp(Instant.MAX) != SourceFeeds.Freshness.CURRENT) {
      throw failing();
    }
  }

  private void scan(long id) {
    SnapshotDesk desk = capture.snapshots();
    feed.inbox.snapshotRefusal = null;
    desk.request(feed.inbox, List.of(id), null, true);
    try {
      while (desk.isPending(feed.inbox, id)) {
        if (feed.inbox.snapshotRefusal instanceof Failure refusal) {
          throw setting.invalid(refusal.getMessage().replaceFirst(" or cancel the snapshot.*", ""));
        }
        pause(POLL);
      }
    } finally {
      desk.cancel(feed.inbox, List.of(id));
    }
  }

  private void pause(Duration time) {
    if (feed.isFailing() || Thread.currentThread().isInterrupted()) {
      throw failing();
    }
    LockSupport.parkNanos(time.toNanos());
  }

  private Failure failing() {
    return Failure.passing(
        "No stream can be made on the source %s now. %s"
            .formatted(
                capture.definition().name(),
                capture
                    .status()
                    .problem()
                    .or(capture.status().streams()::problem)
                    .orElse("It does not answer.")));
  }
}
