package dev.tailrace.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.change.Failure;
import java.io.IOException;
import java.net.http.WebSocket;
import java.util.Collections;
import java.util.Iterator;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/// One SQL session at the service. It reads no faster than its lines are taken.
final class SqlConnection implements AutoCloseable {
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
          JsonFactory.builder()
              .streamReadConstraints(
                  StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
              .build());

  /// An empty one says that the socket has closed.
  private final BlockingQueue<Optional<String>> messages = new LinkedBlockingQueue<>();

  private final WebSocket socket;
  private Iterator<String> lines = Collections.emptyIterator();

  /// @param prompt whether a transaction may stay open from one script to the next
  SqlConnection(ApiClient service, boolean prompt) {
    socket =
        service.open(
            "sql/socket?prompt=" + prompt,
            new WebSocket.Listener() {
              private final StringBuilder message = new StringBuilder();

              @Override
              public @Nullable CompletionStage<?> onText(
                  WebSocket socket, CharSequence part, boolean last) {
                message.append(part);
                if (last) {
                  messages.add(Optional.of(message.toString()));
                  message.setLength(0);
                } else {
                  socket.request(1);
                }
                return null;
              }

              @Override
              public @Nullable CompletionStage<?> onClose(
                  WebSocket socket, int status, String reason) {
                messages.add(Optional.empty());
                return null;
              }

              @Override
              public void onError(WebSocket socket, Throwable error) {
                messages.add(Optional.empty());
              }
            });
  }

  void send(String script) {
    // If this fails, the socket has closed, and the next line says why.
    var _ =
        socket
            .sendText(script, true)
            .exceptionally(_ -> {
              messages.add(Optional.empty());
              return socket;
            });
  }

  JsonNode nextLine() throws IOException, InterruptedException {
    while (!lines.hasNext()) {
      lines =
          messages
              .take()
              .orElseThrow(() ->
                  Failure.passing(
                      "The connection to the service is lost, and any open transaction is rolled back.\nCheck whether the last statement took effect before you run it again."))
              .lines()
              .iterator();
      socket.request(1);
    }
    return MAPPER.readTree(lines.next());
  }

  @Override
  public void close() {
    socket.abort();
  }
}
