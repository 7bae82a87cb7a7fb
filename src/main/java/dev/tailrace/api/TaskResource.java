package dev.tailrace.api;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import dev.tailrace.settings.Settings;
import dev.tailrace.statement.TaskText;
import dev.tailrace.stream.SqlSession;
import dev.tailrace.task.TaskOperations;
import io.smallrye.common.annotation.RunOnVirtualThread;
import jakarta.ws.rs.DELETE;
import jakarta.ws.rs.GET;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import java.util.List;
import java.util.Map;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;
import org.jboss.resteasy.reactive.RestQuery;
import org.jspecify.annotations.Nullable;

@Path("tasks")
@RunOnVirtualThread
public class TaskResource {

  private final Api api;

  TaskResource(Api api) {
    this.api = api;
  }

  @GET
  @Operation(summary = "Lists the tasks")
  public List<JsonNode> list() {
    try (SqlSession session = session()) {
      return tasks().list(session);
    }
  }

  @GET
  @Path("{name}")
  @Operation(summary = "Describes a task")
  public JsonNode get(String name) {
    try (SqlSession session = session()) {
      return tasks().get(session, name);
    }
  }

  @POST
  @Operation(summary = "Creates or replaces a task, which starts suspended")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example =
                  "{\"name\": \"tidy\", \"schedule\": \"5 minutes\", \"sql\": \"DELETE FROM carts WHERE expired\"}"))
  public JsonNode create(byte[] body) {
    Settings request = Requests.body(body);
    if (!request.get("statements").isAbsent()) {
      throw request.get("statements").invalid("Unknown key. Give the task's body as sql.");
    }
    Settings split =
        request
            .without("sql")
            .with("statements", request.get("sql").<List<String>>parse(TaskText::statements));
    if (!request.get("when").isAbsent()) {
      split = split.with("when", TextNode.valueOf(request.get("when").parse(TaskText::condition)));
    }
    try (SqlSession session = session()) {
      return tasks().create(session, split);
    }
  }

  @DELETE
  @Path("{name}")
  @Operation(summary = "Drops a task, and cancels its run")
  public void drop(String name) {
    try (SqlSession session = session()) {
      tasks().drop(session, name, false);
    }
  }

  @POST
  @Path("{name}/resume")
  @Operation(summary = "Resumes a task")
  public JsonNode resume(String name) {
    return setResumed(name, true);
  }

  @POST
  @Path("{name}/suspend")
  @Operation(summary = "Suspends a task, and lets its run finish")
  public JsonNode suspend(String name) {
    return setResumed(name, false);
  }

  @POST
  @Path("{name}/execute")
  @Operation(summary = "Runs a root task once")
  @RequestBody(
      required = false,
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example = "{\"await\": true, \"retry-last\": false}"))
  public Map<String, String> execute(String name, byte[] body) {
    Settings request = Requests.body(body);
    request.allowOnly("await", "retry-last");
    try (SqlSession session = session()) {
      return Map.of(
          "status",
          tasks()
              .execute(
                  session,
                  name,
                  request.get("retry-last").flag(false),
                  request.get("await").flag(false)));
    }
  }

  @GET
  @Path("{name}/history")
  @Operation(summary = "Lists a task's runs, newest first")
  public List<JsonNode> history(String name, @RestQuery @Nullable String limit) {
    try (SqlSession session = session()) {
      return tasks().history(session, name, Requests.limit(limit));
    }
  }

  private JsonNode setResumed(String name, boolean resumed) {
    try (SqlSession session = session()) {
      tasks().setResumed(session, name, resumed, false);
      return tasks().get(session, name);
    }
  }

  private SqlSession session() {
    return api.instance().sessions().open();
  }

  private TaskOperations tasks() {
    return api.instance().tasks();
  }
}
