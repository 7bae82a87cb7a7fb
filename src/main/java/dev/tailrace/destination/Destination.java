package dev.tailrace.destination;

import io.smallrye.mutiny.Uni;
import java.util.Map;
import java.util.Optional;

/// A place that events go to.
public interface Destination {

  /// Opens a channel to it. This may wait, so it is for virtual threads.
  Channel open(Channel.Terms terms);

  /// Completes once the destination has answered. Nothing is sent or created there.
  default Uni<Void> check(Channel.Terms terms) {
    Channel channel = open(terms);
    return channel.probe().eventually(channel::close);
  }

  /// Extension attributes that it asks for on every event.
  default Map<String, String> extensions() {
    return Map.of();
  }

  /// The topic, which may hold `{schema}` and `{table}`, if it speaks Kafka's protocol.
  default Optional<String> topic() {
    return Optional.empty();
  }

  /// The largest event that it is known to take, or 0 if only trying tells.
  default int maxEventBytes() {
    return 0;
  }
}
