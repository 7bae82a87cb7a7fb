package dev.tailrace.testing;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/// Runs scripts through the service's `POST sql`.
public final class SqlCalls {
  private SqlCalls() {}

  /// The rows of the script's last result set, with `|` between the values and null as `NULL`.
  public static List<String> run(TailraceProcess service, String script) {
    var rows = new ArrayList<String>();
    for (JsonNode line : lines(service, script)) {
      if (line.has("error")) {
        throw new AssertionError(line.get("error") + " from:\n" + script);
      }
      if (line.has("columns")) {
        rows.clear();
      }
      if (line.has("row")) {
        rows.add(
            line.get("row")
                .valueStream()
                .map(value -> value.asText("NULL"))
                .collect(Collectors.joining("|")));
      }
    }
    return rows;
  }

  /// The message of the error that the script has to end with.
  public static String error(TailraceProcess service, String script) {
    List<JsonNode> lines = lines(service, script);
    if (lines.isEmpty() || !lines.getLast().has("error")) {
      throw new AssertionError("No error, but " + lines + " from:\n" + script);
    }
    return lines.getLast().get("error").get("message").asText();
  }

  public static List<JsonNode> lines(TailraceProcess service, String script) {
    var request =
        HttpRequest.newBuilder(URI.create(service.address() + "/api/v1/sql"))
            .timeout(Duration.ofMinutes(5))
            .header("Authorization", "Bearer " + TailraceProcess.TOKEN)
            .header("Content-Type", "application/json")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    JsonNodeFactory.instance.objectNode().put("sql", script).toString()))
            .build();
    var reply =
        Machine.unchecked(
            () -> service.api().http().send(request, HttpResponse.BodyHandlers.ofString()));
    if (reply.statusCode() != 200) {
      throw new AssertionError(reply.statusCode() + ": " + reply.body());
    }
    return reply.body().lines().map(Json::parse).toList();
  }
}
