package dev.tailrace.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.tailrace.service.Instance;
import jakarta.inject.Singleton;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.core.Response;
import java.security.MessageDigest;
import java.util.Optional;
import org.jboss.resteasy.reactive.server.ServerRequestFilter;
import org.jspecify.annotations.Nullable;

/// The way in. Every request needs the token, and none is served before the service has started.
@Singleton
public final class Api {

  private record Opened(Instance instance, String token) {}

  private static final String BEARER = "Bearer ";

  private volatile @Nullable Opened opened;

  public void open(Instance instance, String token) {
    opened = new Opened(instance, token);
  }

  Instance instance() {
    return requireNonNull(opened).instance();
  }

  @ServerRequestFilter(preMatching = true)
  public Optional<Response> admit(ContainerRequestContext request) {
    return refusal(request.getHeaderString("Authorization"));
  }

  /// Empty if a request with this header may be served.
  Optional<Response> refusal(@Nullable String authorization) {
    if (!(opened instanceof Opened api)) {
      return Optional.of(
          Problem.response(
              Response.Status.SERVICE_UNAVAILABLE,
              null,
              "The service is starting. Its log says what it waits for."));
    }
    String header = requireNonNullElse(authorization, "");
    if (header.regionMatches(true, 0, BEARER, 0, BEARER.length())
        && MessageDigest.isEqual(
            header.substring(BEARER.length()).strip().getBytes(UTF_8),
            api.token().getBytes(UTF_8))) {
      return Optional.empty();
    }
    var refusal =
        Problem.response(
            Response.Status.UNAUTHORIZED,
            null,
            "Send the API's token as Authorization: Bearer TOKEN.");
    return Optional.of(Response.fromResponse(refusal).header("WWW-Authenticate", "Bearer").build());
  }
}
