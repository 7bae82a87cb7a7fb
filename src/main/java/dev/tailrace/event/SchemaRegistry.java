package dev.tailrace.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tailrace.change.Credential;
import dev.tailrace.change.Credentials;
import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import dev.tailrace.settings.Settings;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/// A registry with [Confluent's
/// API](https://docs.confluent.io/platform/current/schema-registry/develop/api.html). It is asked
/// once for each schema, by the thread that encodes.
final class SchemaRegistry {
  private static final Duration TIMEOUT = Duration.ofSeconds(3);
  private static final String JSON = "application/vnd.schemaregistry.v1+json";
  private static final int MAX_REPLY_BYTES = 8 << 20;
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).connectTimeout(TIMEOUT).build();

  private record Reply(int status, JsonNode body) {}

  final @Nullable String credential;
  private final String url;
  private final Map<String, Integer> ids = new ConcurrentHashMap<>();

  SchemaRegistry(Settings block) {
    block.allowOnly("url", "credential");
    this.url = block.get("url").text().strip().replaceFirst("/+$", "");
    if (!url.matches("(?i)https?://([a-z0-9.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?(/[\\w.~/-]*)?")) {
      throw block
          .get("url")
          .invalid("Expected a URL such as https://registry:8081. A login goes in a credential.");
    }
    this.credential = block.get("credential").isAbsent() ? null : block.get("credential").name();
  }

  /// The wire format's start: a zero, and the schema's id.
  ///
  /// @param key whether the subject's latest schema is used if it has the same encoding. A key's id
  ///   is among the bytes that choose its partition, so it has to stay the one that consumers have
  ///   had.
  byte[] prefix(String subject, JsonNode schema, boolean key, Credentials credentials) {
    String path = "/subjects/" + UrlText.encode(subject) + "/versions";
    int id =
        ids.computeIfAbsent(
            path + schema,
            _ -> {
              if (key
                  && send(path + "/latest", null, credentials)
                      instanceof Reply(int status, JsonNode latest)
                  && status == 200
                  && encodesAlike(latest, schema)) {
                return latest.path("id").asInt();
              }
              Reply reply =
                  send(
                      path,
                      MAPPER.createObjectNode().put("schema", schema.toString()),
                      credentials);
              if (reply.status() == 200 && reply.body().path("id").isInt()) {
                return reply.body().path("id").asInt();
              }
              String cause =
                  "The registry at %s answers %d for the subject %s: %s.\n"
                      .formatted(
                          url,
                          reply.status(),
                          subject,
                          reply
                              .body()
                              .path("message")
                              .asText("no reason is given")
                              .replaceFirst("\\.$", ""));
              throw reply.status() == 409 || reply.status() == 422
                  ? Failure.refused(
                      cause
                          + "A column's type has changed in a way that Avro cannot follow. Set that subject's compatibility to NONE, and resume the group.")
                  : Failure.passing(cause + "Check registry.url and its credential.");
            });
    byte[] prefix = new byte[1 + Integer.BYTES];
    ByteBuffer.wrap(prefix).putInt(1, id);
    return prefix;
  }

  private static boolean encodesAlike(JsonNode registered, JsonNode schema) {
    UnaryOperator<String> form =
        text ->
            SchemaNormalization.toParsingForm(
                new Schema.Parser().setValidateDefaults(false).parse(text));
    return registered.path("schemaType").asText("AVRO").equals("AVRO")
        && form.apply(registered.path("schema").asText()).equals(form.apply(schema.toString()));
  }

  private Reply send(String path, @Nullable JsonNode body, Credentials credentials) {
    var request =
        HttpRequest.newBuilder(URI.create(url + path)).timeout(TIMEOUT).header("Accept", JSON);
    if (body != null) {
      request
          .header("Content-Type", JSON)
          .POST(HttpRequest.BodyPublishers.ofString(body.toString()));
    }
    if (credential != null) {
      Credential login = credentials.get(credential);
      if (login.identity().isEmpty() && !login.secret().matches("[!-~]+")) {
        throw Failure.invalid(
            "The credential "
                + credential
                + " is no bearer token.\nGive it an identity, or only visible ASCII characters.");
      }
      request.header(
          "Authorization",
          login.identity().isEmpty()
              ? "Bearer " + login.secret()
              : "Basic "
                  + Base64.getEncoder()
                      .encodeToString((login.identity() + ":" + login.secret()).getBytes(UTF_8)));
    }
    try {
      HttpResponse<byte[]> reply =
          HTTP.sendAsync(
                  request.build(),
                  HttpResponse.BodyHandlers.limiting(
                      HttpResponse.BodyHandlers.ofByteArray(), MAX_REPLY_BYTES))
              .orTimeout(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS)
              .join();
      boolean json = reply.headers().firstValue("Content-Type").orElse("").contains("json");
      return new Reply(
          reply.statusCode(), json ? MAPPER.readTree(reply.body()) : MAPPER.createObjectNode());
    } catch (IOException | CompletionException e) {
      throw Failure.passing(
          "Cannot reach the registry at %s: %s.\nCheck that it is up. No change is lost meanwhile."
              .formatted(url, Failure.causeOf(e)));
    }
  }
}
