package dev.tailrace.cli;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import dev.tailrace.diff.Summary;
import java.time.Duration;
import java.util.function.LongConsumer;

/// Has the service run a diff as a job, and waits for its end.
final class DiffRequest {
  private static final Duration POLL = Duration.ofMillis(250);

  private DiffRequest() {}

  static Summary run(ApiClient api, JsonNode request, LongConsumer rowsRead)
      throws InterruptedException {
    JsonNode job = api.send("POST", "diffs", request);
    String path = "diffs/" + UrlText.encode(job.path("id").asText());
    while (job.path("state").asText().equals("running")) {
      rowsRead.accept(job.path("rowsRead").asLong());
      Thread.sleep(POLL);
      job = api.send("GET", path, null);
    }
    if (!job.path("state").asText().equals("done")) {
      throw Failure.invalid(job.path("problem").asText("The diff was cancelled."));
    }
    return new Summary(
        job.path("inserts").asLong(), job.path("updates").asLong(), job.path("deletes").asLong());
  }
}
