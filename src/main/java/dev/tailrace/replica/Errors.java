package dev.tailrace.replica;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Moved;
import dev.tailrace.change.Rejection;
import dev.tailrace.postgres.ServerError;
import dev.tailrace.postgres.SqlError;
import dev.tailrace.settings.InvalidSetting;
import org.jboss.logging.Logger;

/// What an operation has thrown, on its way to the replica that asked.
final class Errors {
  private static final Logger LOG = Logger.getLogger(Errors.class);

  private Errors() {}

  static JsonNode write(RuntimeException error) {
    ObjectNode reply = JsonNodeFactory.instance.objectNode().put("message", error.getMessage());
    return switch (error) {
      case Moved _ -> reply.put("error", "MOVED");
      case Failure failure -> reply.put("error", failure.kind().name());
      case Rejection rejection ->
          reply.put("error", rejection.reason().name()).put("field", rejection.field());
      case SqlError refused -> reply.put("error", "SQL").put("state", refused.error().state());
      case InvalidSetting setting -> {
        setting.path().forEach(reply.putArray("path")::add);
        yield reply.put("error", "SETTING");
      }
      default -> {
        LOG.error("Another replica's request failed.", error);
        yield write(
            Failure.passing(
                "The request failed on the replica that runs the source.\nIts log has more."));
      }
    };
  }

  static RuntimeException read(JsonNode reply) {
    String kind = reply.path("error").asText();
    String message = reply.path("message").asText();
    return switch (kind) {
      case "MOVED" -> new Moved();
      case "MISSING" -> Rejection.missing(reply.path("field").asText(), message);
      case "CONFLICT" -> Rejection.conflict(reply.path("field").asText(), message);
      case "SQL" ->
          new SqlError(new ServerError(reply.path("state").asText(), message, null, null, 0));
      case "SETTING" ->
          new InvalidSetting(
              reply.path("path").valueStream().map(JsonNode::asText).toList(), message);
      default -> new Failure(Failure.Kind.valueOf(kind), message);
    };
  }
}
