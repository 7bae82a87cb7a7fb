package dev.tailrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.settings.Settings;
import dev.tailrace.statement.Interpreter;
import dev.tailrace.statement.TypeNames;
import dev.tailrace.stream.SqlSession;
import io.smallrye.common.annotation.RunOnVirtualThread;
import io.vertx.ext.web.RoutingContext;
import jakarta.ws.rs.POST;
import jakarta.ws.rs.Path;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.core.StreamingOutput;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import org.eclipse.microprofile.openapi.annotations.Operation;
import org.eclipse.microprofile.openapi.annotations.enums.SchemaType;
import org.eclipse.microprofile.openapi.annotations.media.Content;
import org.eclipse.microprofile.openapi.annotations.media.Schema;
import org.eclipse.microprofile.openapi.annotations.parameters.RequestBody;

@Path("sql")
@RunOnVirtualThread
public class SqlResource {
  private static final String LINES = "application/x-ndjson";

  private final Api api;
  private final TypeNames types = new TypeNames();

  SqlResource(Api api) {
    this.api = api;
  }

  @POST
  @Operation(
      summary =
          "Runs a script in one session. The reply is lines of JSON, whose last is an error if the script failed")
  @RequestBody(
      content =
          @Content(
              mediaType = "application/json",
              schema = @Schema(type = SchemaType.OBJECT),
              example = "{\"sql\": \"SHOW STREAMS\"}"))
  public Response run(byte[] body, RoutingContext exchange) {
    Settings request = Requests.body(body);
    request.allowOnly("sql");
    String script = request.get("sql").text();
    SqlSession session = api.instance().sessions().open();
    // A client that hangs up ends its statement, and does not wait for its first row to do so.
    exchange.addEndHandler(_ -> Thread.startVirtualThread(session::close));
    StreamingOutput reply =
        out -> {
          var lines = new ResultLines(text -> write(out, text));
          try (session) {
            new Interpreter(api.instance(), session, types, lines)
                .runWhole(script)
                .ifPresent(lines::error);
          } catch (UncheckedIOException _) {
            // Nobody is left to tell.
          }
        };
    return Response.ok(reply, LINES).build();
  }

  private static void write(OutputStream out, String text) {
    try {
      out.write(text.getBytes(UTF_8));
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
