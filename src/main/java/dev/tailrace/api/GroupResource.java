package dev.tailrace.api;

import dev.tailrace.group.DeadLetterReport;
import dev.tailrace.group.GroupReport;
import dev.tailrace.group.Groups;
import dev.tailrace.group.SnapshotReport;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.jboss.resteasy.reactive.ResponseStatus;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

@Path("groups")
@RunOnVirtualThread
public class GroupResource {

  public record Count(long count) {}

  private final Api api;

  GroupResource(Api api) {
    this.api = api;
  }

  @GET
  @Operation(summary = "Lists the groups")
  public List<GroupReport> list() {
    return api.instance().overview().groups();
  }

  @POST
  @ResponseStatus(201)
  @Operation(
      summary = "Creates a group, from its name and the keys that the configuration file takes")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example =
                  "{\"name\": \"orders\", \"tables\": [\"public.orders\"], \"destination\": \"kafka://broker/orders\"}"))
  public GroupReport create(byte[] body) {
    return groups().create(Requests.body(body));
  }

  @GET
  @Path("{name}")
  @Operation(summary = "Describes a group")
  public GroupReport get(String name) {
    return groups().get(name);
  }

  @DELETE
  @Path("{name}")
  @Operation(summary = "Drops a group. Undelivered events need force=true")
  public void drop(String name, @RestQuery @Nullable String force) {
    groups().drop(name, Requests.force(force));
  }

  @POST
  @Path("{name}/pause")
  @Operation(summary = "Sends the group's events to its backlog")
  public GroupReport pause(String name) {
    return groups().setPaused(name, true);
  }

  @POST
  @Path("{name}/resume")
  @Operation(summary = "Goes on after a pause or a refusal")
  public GroupReport resume(String name) {
    return groups().setPaused(name, false);
  }

  @POST
  @Path("{name}/tables")
  @Operation(
      summary = "Adds tables, with any table-options for them, and returns once they are captured")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example = "{\"tables\": [\"public.lines\", \"sales.*\"]}"))
  public GroupReport addTables(String name, byte[] body) {
    return groups().addTables(name, Requests.body(body));
  }

  @DELETE
  @Path("{name}/tables/{table}")
  @Operation(summary = "Removes a name or a pattern. Undelivered events need force=true")
  public GroupReport removeTable(String name, String table, @RestQuery @Nullable String force) {
    return groups().removeTable(name, table, Requests.force(force));
  }

  @GET
  @Path("{name}/snapshots")
  @Operation(summary = "Lists each table's latest snapshot, and those that are offered")
  public List<SnapshotReport> snapshots(String name) {
    return api.instance().snapshots().list(name);
  }

  @POST
  @Path("{name}/snapshots")
  @ResponseStatus(202)
  @Operation(summary = "Sends the existing rows of all the group's tables, or of some")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example =
                  "{\"table\": \"public.orders\", \"where\": \"id > 7\", \"replace\": false}"))
  public List<SnapshotReport> snapshot(String name, byte[] body) {
    return api.instance().snapshots().start(name, Requests.body(body));
  }

  @DELETE
  @Path("{name}/snapshots")
  @Operation(summary = "Cancels snapshots, and declines those that are offered")
  public void cancelSnapshots(String name, @RestQuery @Nullable String table) {
    api.instance().snapshots().cancel(name, table);
  }

  @GET
  @Path("{name}/dead-letters")
  @Operation(summary = "Lists the dead letters after an id")
  public List<DeadLetterReport> deadLetters(
      String name, @RestQuery @Nullable String after, @RestQuery @Nullable String limit) {
    return groups().deadLetters(name, Requests.number("after", after), Requests.limit(limit));
  }

  @POST
  @Path("{name}/dead-letters/replay")
  @Operation(summary = "Sends the dead letters again, or the one with that id")
  public Count replay(String name, @RestQuery @Nullable String id) {
    return new Count(groups().replayDeadLetters(name, Requests.id(id)));
  }

  @DELETE
  @Path("{name}/dead-letters")
  @Operation(summary = "Discards the dead letters, or the one with that id")
  public Count discard(String name, @RestQuery @Nullable String id) {
    return new Count(groups().discardDeadLetters(name, Requests.id(id)));
  }

  private Groups groups() {
    return api.instance().groups();
  }
}
