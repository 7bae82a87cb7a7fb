package dev.tailrace.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.change.Failure;
import dev.tailrace.group.Registry;
import dev.tailrace.postgres.PostgresUrl;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/// The running service, at `TAILRACE_URL`.
final class ApiClient {

  static final String HELP =
      "%nTAILRACE_URL is the service. Its token is TAILRACE_TOKEN, or is read from TAILRACE_DATABASE.";

  private static final Duration TIMEOUT = Duration.ofSeconds(30);

  private final String address;
  private final String token;

  ApiClient(Map<String, String> environment) {
    this.address =
        environment
            .getOrDefault("TAILRACE_URL", "http://127.0.0.1:8080")
            .strip()
            .replaceFirst("/+$", "");
    if (!address.matches("(?i)https?://[\\w.:\\[\\]/-]+")) {
      throw Failure.invalid(
          "TAILRACE_URL is not the service's address.\nWrite it as http://host:8080.");
    }
    this.token =
        Configuration.token(environment) instanceof String given ? given : storedToken(environment);
  }

  JsonNode send(String method, String path, @Nullable JsonNode body) {
    try (var http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()) {
      var request =
          HttpRequest.newBuilder(URI.create(address + "/api/v1/" + path))
              .header("Authorization", "Bearer " + token)
              .timeout(TIMEOUT)
              .method(
                  method, HttpRequest.BodyPublishers.ofString(body == null ? "" : body.toString()));
      HttpResponse<byte[]> reply =
          http.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
      if (reply.statusCode() != 401
          && reply
              .headers()
              .firstValue("content-type")
              .orElse("")
              .startsWith("application/problem+json")) {
        throw Failure.invalid(new ObjectMapper().readTree(reply.body()).path("detail").asText());
      }
      return switch (reply.statusCode()) {
        case 200, 202, 204 -> new ObjectMapper().readTree(reply.body());
        default -> throw refusal(reply.statusCode());
      };
    } catch (IOException | IllegalArgumentException _) {
      throw silence();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  WebSocket open(String path, WebSocket.Listener listener) {
    try {
      return HttpClient.newHttpClient()
          .newWebSocketBuilder()
          .header("Authorization", "Bearer " + token)
          .connectTimeout(TIMEOUT)
          .buildAsync(
              URI.create(address.replaceFirst("(?i)http", "ws") + "/api/v1/" + path), listener)
          .join();
    } catch (CompletionException | IllegalArgumentException e) {
      throw e.getCause() instanceof WebSocketHandshakeException handshake
          ? refusal(handshake.getResponse().statusCode())
          : silence();
    }
  }

  private Failure refusal(int status) {
    return switch (status) {
      case 401 ->
          Failure.invalid(
              "The service at "
                  + address
                  + " refuses the token.\nSet TAILRACE_TOKEN to the one that it runs with.");
      case 503 ->
          Failure.passing(
              "The service at " + address + " is not ready.\nIts log says what it waits for.");
      default -> Failure.invalid("%s answers %d.\nCheck TAILRACE_URL.".formatted(address, status));
    };
  }

  private Failure silence() {
    return Failure.passing(
        "No Tailrace answers at " + address + ".\nStart it, or set TAILRACE_URL.");
  }

  private static String storedToken(Map<String, String> environment) {
    PostgresUrl home = Configuration.home(environment);
    return Standalone.run(vertx -> Registry.storedToken(vertx, home));
  }
}
