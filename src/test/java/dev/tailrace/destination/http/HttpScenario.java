package dev.tailrace.destination.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.destination.Channel;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EventBatch;
import dev.tailrace.settings.Settings;
import dev.tailrace.testing.Batch;
import dev.tailrace.testing.HttpSink;
import dev.tailrace.testing.Machine;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;

/// A test that drives channels in this process against a real server.
abstract class HttpScenario {

  static final TableName TABLE = new TableName("public", "orders");

  private static Vertx vertx;

  private final Deque<AutoCloseable> started = new ArrayDeque<>();

  final List<HttpSink.Request> requests = Collections.synchronizedList(new ArrayList<>());

  @BeforeAll
  static void startVertx() {
    vertx = Vertx.vertx();
  }

  @AfterAll
  static void endVertx() {
    HttpSink.await(vertx.getDelegate().close());
  }

  @AfterEach
  void endWhatWasStarted() throws Exception {
    for (AutoCloseable each : started) {
      each.close();
    }
  }

  HttpSink sink(Consumer<HttpSink.Request> responder) {
    return sink(new HttpServerOptions(), responder);
  }

  HttpSink sink(HttpServerOptions options, Consumer<HttpSink.Request> responder) {
    var sink =
        new HttpSink(
            options,
            request -> {
              requests.add(request);
              responder.accept(request);
            });
    started.push(sink);
    return sink;
  }

  static Settings settings(String url, Map<String, ?> http) {
    return new Settings(new ObjectMapper().valueToTree(Map.of("destination", url, "http", http)));
  }

  static HttpDestination destination(String url, Map<String, ?> http) {
    return new HttpDestination(settings(url, http), Map.of());
  }

  Channel open(HttpSink sink) {
    return open(destination(sink.url("/"), Map.of()));
  }

  Channel open(HttpDestination destination) {
    return open(destination, null, false);
  }

  Channel open(HttpDestination destination, Credential credential, boolean setAside) {
    Channel channel = destination.open(new Channel.Terms(vertx, credential, setAside));
    started.push(channel);
    return channel;
  }

  static EncodedEvent event(String key, String body) {
    return new EncodedEvent(
        TABLE,
        key == null ? null : key.getBytes(UTF_8),
        false,
        false,
        List.of(),
        "text/plain",
        body.getBytes(UTF_8));
  }

  static EventBatch batch(Iterable<List<EncodedEvent>> runs) {
    return new Batch(runs, Set.of(TABLE), false);
  }

  static CompletableFuture<Channel.Receipt> send(Channel channel, EncodedEvent... events) {
    return channel.send(batch(List.of(List.of(events)))).subscribeAsCompletionStage();
  }

  static <T> T result(CompletableFuture<T> future) {
    return Machine.unchecked(() -> future.get(20, TimeUnit.SECONDS));
  }

  static Failure failure(CompletableFuture<?> future) {
    Throwable error = result(future.handle((_, thrown) -> thrown));
    assertThat(error).isInstanceOf(Failure.class);
    return (Failure) error;
  }

  static void await(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInterval(Duration.ofMillis(10))
        .atMost(Duration.ofSeconds(20))
        .until(condition);
  }

  /// Waits for a condition, and for it to last long enough for a stray request to have come.
  static void awaitSteady(Callable<Boolean> condition) {
    Awaitility.await()
        .pollInterval(Duration.ofMillis(10))
        .during(Duration.ofMillis(150))
        .atMost(Duration.ofSeconds(20))
        .until(condition);
  }

  List<String> bodies() {
    return List.copyOf(requests).stream().map(HttpSink.Request::text).toList();
  }

  void answer(String body) {
    requests.get(bodies().indexOf(body)).answer(200);
  }
}
