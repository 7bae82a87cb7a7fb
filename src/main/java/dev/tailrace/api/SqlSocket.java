package dev.tailrace.api;

import dev.tailrace.change.Failure;
import dev.tailrace.statement.Interpreter;
import dev.tailrace.statement.ScriptError;
import dev.tailrace.statement.TypeNames;
import dev.tailrace.stream.SqlSession;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import jakarta.enterprise.event.Observes;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/// A WebSocket that is one SQL session. Each text message is a script, and its reply is the lines
/// of `POST sql` and then a line `ready`. Closing the socket ends the statement and rolls back.
@Singleton
public final class SqlSocket {
  /// Keeps the server and proxies from taking a long statement for an idle connection.
  private static final Duration PING_INTERVAL = Duration.ofSeconds(20);

  private static final short POLICY_VIOLATION = 1008;
  private static final short TOO_BIG = 1009;

  private final Api api;
  private final TypeNames types = new TypeNames();

  SqlSocket(Api api) {
    this.api = api;
  }

  void route(@Observes Router router) {
    router.get("/api/v1/sql/socket").handler(this::upgrade);
  }

  private void upgrade(RoutingContext exchange) {
    HttpServerRequest request = exchange.request();
    if (api.refusal(request.getHeader("Authorization")).isPresent()
        || !"websocket".equalsIgnoreCase(request.getHeader("Upgrade"))) {
      exchange.next(); // The REST layer words the refusal.
      return;
    }
    boolean prompt = "true".equals(request.getParam("prompt"));
    request
        .toWebSocket()
        .onSuccess(socket -> {
          var scripts = new ArrayBlockingQueue<String>(1);
          var closed = new CompletableFuture<Boolean>();
          long pings =
              exchange
                  .vertx()
                  .setPeriodic(PING_INTERVAL.toMillis(), _ -> socket.writePing(Buffer.buffer()));
          socket.textMessageHandler(script -> {
            if (!scripts.offer(script)) {
              socket.close(POLICY_VIOLATION, "Wait for the line ready before the next script.");
            }
          });
          socket.exceptionHandler(_ -> socket.close(TOO_BIG, "A script has at most 8 MB."));
          socket.closeHandler(_ -> {
            exchange.vertx().cancelTimer(pings);
            closed.complete(true);
          });
          Thread.ofVirtual()
              .name("sql-socket")
              .start(() -> converse(socket, scripts, closed, prompt));
        });
  }

  /// @param prompt whether a transaction may stay open from one script to the next
  private void converse(
      ServerWebSocket socket,
      BlockingQueue<String> scripts,
      CompletableFuture<Boolean> closed,
      boolean prompt) {
    var lines = new ResultLines(text -> write(socket, text));
    try (SqlSession session = api.instance().sessions().open()) {
      var _ =
          closed.thenRunAsync(
              () -> {
                session.close();
                var _ = scripts.offer(""); // Wakes the loop.
              },
              Thread::startVirtualThread);
      var interpreter = new Interpreter(api.instance(), session, types, lines);
      for (String script = scripts.take(); !closed.isDone(); script = scripts.take()) {
        (prompt ? interpreter.run(script) : interpreter.runWhole(script)).ifPresent(lines::error);
        // A prompt whose session has gone would fail at every statement.
        if (prompt && interpreter.isLost()) {
          return;
        }
        lines.ready(session.inTransaction());
      }
    } catch (Failure e) {
      new ResultLines(socket::writeTextMessage)
          .error(new ScriptError(e.getMessage(), "08006", 1, 1));
    } catch (UncheckedIOException | InterruptedException _) {
      // Nobody is left to tell.
    } finally {
      socket.close();
    }
  }

  private static void write(ServerWebSocket socket, String text) {
    try {
      socket.writeTextMessage(text).toCompletionStage().toCompletableFuture().join();
    } catch (CompletionException | IllegalStateException e) {
      throw new UncheckedIOException(new IOException(e));
    }
  }
}
