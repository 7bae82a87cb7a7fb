package dev.tailrace.api;

import dev.tailrace.group.CredentialOperations;
import dev.tailrace.group.CredentialOperations.CredentialReport;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.PUT;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;

@Path("credentials")
@RunOnVirtualThread
public class CredentialResource {

  private final Api api;

  CredentialResource(Api api) {
    this.api = api;
  }

  @GET
  @Operation(summary = "Lists the credentials' names and users")
  public List<CredentialReport> list() {
    return credentials().list();
  }

  @PUT
  @Path("{name}")
  @Operation(summary = "Stores or rotates a credential")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example = "{\"identity\": \"cdc\", \"secret\": \"...\"}"))
  public CredentialReport put(String name, byte[] body) {
    return credentials().put(name, Requests.body(body));
  }

  @DELETE
  @Path("{name}")
  @Operation(summary = "Drops a credential that nothing uses")
  public void drop(String name) {
    credentials().drop(name);
  }

  private CredentialOperations credentials() {
    return api.instance().credentials();
  }
}
