package dev.tailrace.group;

import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Operation;
import dev.tailrace.destination.Channel;
import dev.tailrace.destination.kafka.DiscardingBroker;
import dev.tailrace.event.EventConverter;
import dev.tailrace.event.Provenance;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.PostgresUrl;
import dev.tailrace.source.postgres.SampleLog;
import io.smallrye.mutiny.Multi;
import io.vertx.mutiny.core.Vertx;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;

/// Sends made-up changes through a group, so that the AOT cache holds
/// [profiles](https://openjdk.org/jeps/515) of the code that each event passes. A service then need
/// not run that code slowly to collect them.
public final class Rehearsal implements AutoCloseable {
  /// Enough for the optimising compiler to have come to each method.
  private static final int BATCHES = 600;

  private static final int IN_FLIGHT = 8;

  private final DiscardingBroker broker = new DiscardingBroker();

  public Rehearsal() throws IOException {}

  /// What the group's `destination` has to be.
  public String destination() {
    return broker.url();
  }

  /// @param home is not connected to
  public void run(Vertx vertx, PostgresUrl home, GroupDefinition group) {
    var provenance = Provenance.of(URI.create("sql://localhost/sample"));
    var events =
        new GroupEvents(
            group, new EventConverter(provenance, group.events()), provenance.credentials());
    try (var database = new Database(vertx, home, "Cannot rehearse with");
        Channel channel = group.destination().open(new Channel.Terms(vertx, null, false))) {
      var log = new SampleLog(database.errors());
      Multi.createFrom()
          .range(0, BATCHES)
          .map(number -> number % 4 == 0 ? asSnapshot(log.next()) : log.next())
          .onItem()
          .transformToUni(batch -> channel.send(events.of(batch)))
          .merge(IN_FLIGHT)
          .collect()
          .last()
          .await()
          .atMost(Duration.ofMinutes(2));
    }
  }

  @Override
  public void close() throws IOException {
    broker.close();
  }

  private static ChangeBatch asSnapshot(ChangeBatch batch) {
    return batch.with(
        batch.changes().stream()
            .filter(change -> change.after() != null)
            .map(change -> change.as(Operation.SNAPSHOT, null, change.after()))
            .toList());
  }
}
