package dev.tailrace.api;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.settings.Settings;
import dev.tailrace.stream.SqlSession;
import dev.tailrace.stream.StreamOperations;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.function.Function;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.jboss.resteasy.reactive.ResponseStatus;

@Path("streams")
@RunOnVirtualThread
public class StreamResource {
  private final Api api;

  StreamResource(Api api) {
    this.api = api;
  }

  @GET
  @Operation(summary = "Lists the streams, as SHOW STREAMS does")
  public List<JsonNode> list() {
    return inSession(streams()::list);
  }

  @POST
  @ResponseStatus(201)
  @Operation(summary = "Creates a stream, and returns once its table is captured")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example =
                  "{\"name\": \"order_changes\", \"table\": \"public.orders\", \"append-only\": false}"))
  public JsonNode create(byte[] body) {
    Settings request = Requests.body(body);
    return inSession(session -> streams().create(session, request));
  }

  @GET
  @Path("{name}")
  @Operation(summary = "Describes a stream")
  public JsonNode get(String name) {
    return inSession(session -> streams().get(session, name));
  }

  @DELETE
  @Path("{name}")
  @Operation(summary = "Drops a stream")
  public void drop(String name) {
    try (SqlSession session = api.instance().sessions().open()) {
      streams().drop(session, name, false);
    }
  }

  private <T> T inSession(Function<SqlSession, T> operation) {
    try (SqlSession session = api.instance().sessions().open()) {
      return operation.apply(session);
    }
  }

  private StreamOperations streams() {
    return api.instance().streams();
  }
}
