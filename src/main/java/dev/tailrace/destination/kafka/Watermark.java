package dev.tailrace.destination.kafka;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import java.util.Collection;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;

/// The last change that an exactly-once group has sent. Kafka keeps it as the offset of a consumer
/// group, so that it commits in one transaction with the events.
///
/// @param commits how many transactions have moved it, which tells the newest of several
record Watermark(long commits, Checkpoint last) {
  static final Watermark NONE = new Watermark(0, new Checkpoint(new Position(0, 0, 0), 0));

  static Watermark newest(Collection<OffsetAndMetadata> stored) {
    return stored.stream()
        .filter(Objects::nonNull)
        .max(Comparator.comparingLong(OffsetAndMetadata::offset))
        .map(Watermark::read)
        .orElse(NONE);
  }

  /// A change that was committed later than any sent is new, whatever its position: the log of a
  /// restored database uses positions again.
  boolean covers(Checkpoint change) {
    return !change.isAfter(last) && change.latestCommitMicros() <= last.latestCommitMicros();
  }

  OffsetAndMetadata asOffset() {
    Position at = last.position();
    return new OffsetAndMetadata(
        commits,
        at.epoch() + " " + at.commit() + " " + at.ordinal() + " " + last.latestCommitMicros());
  }

  private static Watermark read(OffsetAndMetadata stored) {
    if (!stored.metadata().matches("\\d+( -?\\d+){3}")) {
      throw Failure.refused(
          "Something else has changed the offsets of this group's consumer group, so what has been sent is unknown.\nDelete that consumer group, and resume. The last events may come twice.");
    }
    long[] parts = Stream.of(stored.metadata().split(" ", -1)).mapToLong(Long::parseLong).toArray();
    return new Watermark(
        stored.offset(),
        new Checkpoint(new Position((int) parts[0], parts[1], parts[2]), parts[3]));
  }
}
