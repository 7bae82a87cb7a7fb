package dev.tailrace.destination.kafka;

import dev.tailrace.settings.Settings;
import java.util.Optional;
import org.apache.kafka.clients.admin.NewTopic;

/// A group's `topic:` block.
///
/// @param partitions of a topic that is created; empty for the broker's default, as is
///   `replication`
record TopicOptions(
    boolean create, Optional<Integer> partitions, Optional<Short> replication, boolean tombstones) {

  static final TopicOptions EXISTING =
      new TopicOptions(false, Optional.empty(), Optional.empty(), false);

  /// Kafka's controller creates no more at once.
  private static final int MAX_PARTITIONS = 10_000;

  /// @param tombstones the default, which is the format's
  static TopicOptions read(Settings block, boolean tombstones) {
    block.allowOnly("create", "partitions", "replication", "tombstones");
    boolean create = block.get("create").flag(true);
    return new TopicOptions(
        create,
        count(block.get("partitions"), MAX_PARTITIONS, create),
        count(block.get("replication"), Short.MAX_VALUE, create).map(Integer::shortValue),
        block.get("tombstones").flag(tombstones));
  }

  NewTopic newTopic(String name) {
    return new NewTopic(name, partitions, replication);
  }

  private static Optional<Integer> count(Settings setting, int max, boolean create) {
    if (setting.isAbsent()) {
      return Optional.empty();
    }
    if (!create) {
      throw setting.invalid("This key does not apply with create: false.");
    }
    return Optional.of((int) setting.number(1, 1, max));
  }
}
