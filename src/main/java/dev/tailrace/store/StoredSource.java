package dev.tailrace.store;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Checkpoint;
import java.net.URI;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// A source as the home database has it.
///
/// @param definition its settings, unless the configuration file defines it
/// @param progress null until the source's log has been opened, and again after a gap is accepted
/// @param stoppedBecause the gap that keeps the source stopped
/// @param file the digest of its part of the newest configuration file, or empty if that lacks it
/// @param deposed the replica that lost it by expulsion
public record StoredSource(
    String name,
    URI address,
    String logName,
    @Nullable JsonNode definition,
    long fence,
    int epoch,
    @Nullable Progress progress,
    @Nullable String stoppedBecause,
    String file,
    @Nullable UUID runBy,
    @Nullable UUID deposed) {

  /// @param history the server's line of history that the checkpoint belongs to
  public record Progress(String history, Checkpoint checkpoint) {}
}
