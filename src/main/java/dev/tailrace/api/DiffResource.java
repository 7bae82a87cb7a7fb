package dev.tailrace.api;

import dev.tailrace.diff.DiffJobReport;
import dev.tailrace.diff.DiffJobs;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.util.Iterator;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.jboss.resteasy.reactive.ResponseStatus;

@Path("diffs")
@RunOnVirtualThread
public class DiffResource {
  private final Api api;

  DiffResource(Api api) {
    this.api = api;
  }

  @POST
  @Operation(
      summary =
          "Starts a job that compares two tables, and keeps, scripts, applies or sends the differences")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example =
                  "{\"old\": \"products_old\", \"new\": \"products_new\", \"ignore\": [\"updated_at\"]}"))
  @ResponseStatus(202)
  public DiffJobReport start(byte[] body) {
    return api.instance().diffStarts().start(Requests.body(body));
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
    StreamingOutput reply =
        out -> {
          while (pieces.hasNext()) {
            out.write(pieces.next());
          }
        };
    return Response.ok(
            reply, job.isScript() ? "application/sql;charset=UTF-8" : "application/x-ndjson")
        .header("Tailrace-Truncated", job.truncated())
        .build();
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
