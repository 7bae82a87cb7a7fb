package dev.tailrace.api;

@Path("streams")
@RunOnVirtualThread
public class StreamResource {
  private final Api api;

  StreamResource(Api api) { this.api = api; }

  @GET
  @Operation(summary = "Lists the streams, as SHOW STREAMS does")
  public List<JsonNode> list() { return inSession(streams()::list); }

  @POST
  @ResponseStatus(201)
  @Operation(summary = "Creates a stream, and returns once its table is captured")
  @RequestBody(content = @Content(mediaType = "application/json", schema = @Schema(type = SchemaType.OBJECT), example = "{\"name\": \"order_changes\", \"table\": \"public.orders\", \"append-only\": false}"))
  public JsonNode create(byte[] body) {
    Settings request = Requests.body(body);
    return inSession(session -> streams().create(session, request));
  }

  @GET
  @Path("{name}")
  @Operation(summary = "Describes a stream")
  public JsonNode get(String name) { return inSession(session -> streams().get(session, name)); }

  @DELETE
  @Path("{name}")
  @Operation(summary = "Drops a stream")
  public void drop(String name) {
    try (SqlSession session = api.instance().sessions().open()) { streams().drop(session, name, false); }
  }

  private <T> T inSession(Function<SqlSession, T> operation) {
    try (SqlSession session = api.instance().sessions().open()) { return operation.apply(session); }
  }

  private StreamOperations streams() { return api.instance().streams(); }
}
