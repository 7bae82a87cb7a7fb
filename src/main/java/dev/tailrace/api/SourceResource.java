package dev.tailrace.api;

import dev.tailrace.group.SourceReport;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

@Path("sources")
@RunOnVirtualThread
public class SourceResource {

  private final Api api;

  SourceResource(Api api) {
    this.api = api;
  }

  @GET
  @Operation(summary = "Lists the sources")
  public List<SourceReport> list() {
    return api.instance().overview().sources();
  }

  @GET
  @Path("{name}")
  @Operation(summary = "Describes a source")
  public SourceReport get(String name) {
    return api.instance().overview().view(name).source();
  }

  @POST
  @Path("{name}/enable")
  @Operation(
      summary =
          "Makes the source's slot, unless it is polled. Only a source that is not in the configuration file takes a body")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example = "{\"url\": \"postgresql://db/shop\", \"credential\": \"shop\"}"))
  public SourceReport enable(String name, byte[] body) {
    api.instance().sourceSetUp().enable(name, Requests.body(body));
    return get(name);
  }

  @POST
  @Path("{name}/disable")
  @Operation(
      summary =
          "Drops its groups, slot and publication, and restores its tables. Undelivered events need force=true")
  public void disable(String name, @RestQuery @Nullable String force) {
    api.instance().sources().disable(name, Requests.force(force));
  }

  @POST
  @Path("{name}/recover")
  @Operation(summary = "Starts a source again after it has stopped at a gap")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example = "{\"resnapshot\": true}"))
  public void recover(String name, byte[] body) {
    api.instance().sourceSetUp().recover(name, Requests.body(body));
  }
}
