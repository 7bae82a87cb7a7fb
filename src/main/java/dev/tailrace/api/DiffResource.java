package dev.tailrace.api;
import org.eclipse.microprofile.openapi.annotations.Operation;
import jakarta.ws.rs.Path;
import org.jboss.resteasy.reactive.ResponseStatus;

@Path("diffs")
@RunOnVirtualThread
public class DiffResource {
  private final Api api;

  DiffResource(Api api) {
    this.api = api;
  }

  @POST
  @Operation(summary = "Starts a job that compares two tables, and keeps, scripts, applies or sends the differences")
  @RequestBody(content = @Content(mediaType = "application/json", schema = @Schema(type = SchemaType.OBJECT),
      example = "{\"old\": \"products_old\", \"new\": \"products_new\", \"ignore\": [\"updated_at\"]}"))
  @ResponseStatus(202)
  public DiffJobReport start(byte[] body) {
    return jobs().start(Requests.body(body));
  }

  @GET
  @Operation(summary = "Lists the jobs, newest first")
  public List<DiffJobReport> list() {
    return jobs().list();
  }

  @GET
  @Path("{id}")
  @Operation(summary = "Gives a job's state, progress and counts")
  public DiffJobReport get(String id) {
    return jobs().get(Requests.number("id", id));
  }

  @GET
  @Path("{id}/changes")
  @Operation(summary = "Gives a finished job's changes as lines of JSON, or its script")
  public Response changes(String id) {
    DiffJobReport job = get(id);
    Iterator<byte[]> pieces = jobs().output(job).iterator();
    StreamingOutput reply = out -> {
      while (pieces.hasNext()) {
        out.write(pieces.next());
      }
    };
    return Response.ok(reply, job.isScript() ? "application/sql;charset=UTF-8" : "application/x-ndjson")
        .header("Tailrace-Truncated", job.truncated()).build();
  }

  @DELETE
  @Path("{id}")
  @Operation(summary = "Forgets a job, and cancels it if it is running")
  public void delete(String id) {
    jobs().delete(Requests.number("id", id));
  }

  private DiffJobs jobs() {
    return api.instance().diffs();
  }
}
