package dev.tailrace.diff;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.settings.Settings;
import org.jspecify.annotations.Nullable;

/// A job as the API shows it.
///
/// @param state `running`, `done` or `failed`
/// @param truncated whether it found more changes than it keeps
public record DiffJobReport(
    long id,
    String state,
    JsonNode request,
    long rowsRead,
    long inserts,
    long updates,
    long deletes,
    boolean truncated,
    @Nullable String problem,
    String startedAt,
    @Nullable String endedAt) {
  public boolean isScript() {
    return new Settings(request).get("script").flag(false);
  }
}
