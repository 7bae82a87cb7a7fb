package dev.tailrace.api;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.statement.Results;
import dev.tailrace.statement.ScriptError;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A script's results as lines of JSON, sent on a few at a time.
final class ResultLines implements Results {
  /// Waits until the client has room, and throws an [UncheckedIOException] once it has gone.
  private final Consumer<String> client;

  private static final int BATCH_CHARACTERS = 32 * 1024;
  private static final ObjectMapper MAPPER = new ObjectMapper();

  private final StringBuilder batch = new StringBuilder();

  ResultLines(Consumer<String> client) {
    this.client = client;
  }

  @Override
  public void columns(List<Results.Heading> columns) {
    add("columns", columns);
  }

  @Override
  public void row(List<@Nullable String> values) {
    add("row", values);
    if (batch.length() >= BATCH_CHARACTERS) {
      flush();
    }
  }

  @Override
  public void tag(String tag) {
    send("tag", tag);
  }

  @Override
  public void notice(String message) {
    send("notice", message);
  }

  void error(ScriptError error) {
    send("error", error);
  }

  /// On a socket, ends the reply to a script.
  void ready(boolean inTransaction) {
    send("ready", Map.of("transaction", inTransaction));
  }

  private void send(String kind, Object value) {
    add(kind, value);
    flush();
  }

  private void add(String kind, Object value) {
    try {
      batch.append(MAPPER.writeValueAsString(Map.of(kind, value))).append('\n');
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  private void flush() {
    client.accept(batch.toString());
    batch.setLength(0);
  }
}
