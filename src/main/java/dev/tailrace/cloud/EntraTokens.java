package dev.tailrace.cloud;

import static java.util.Objects.requireNonNull;

import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.core.credential.TokenRequestContext;
import com.azure.core.http.HttpClient;
import com.azure.core.util.UrlBuilder;
import com.azure.identity.AadCredentialBuilderBase;
import com.azure.identity.ClientSecretCredentialBuilder;
import com.azure.identity.ManagedIdentityCredentialBuilder;
import com.azure.identity.WorkloadIdentityCredentialBuilder;
import dev.tailrace.change.Failure;
import java.net.URI;
import java.time.Duration;

/// The only class that names Azure's identity library, which so loads with the first token.
final class EntraTokens {

  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final HttpClient HTTP = HttpClient.createDefault();

  private EntraTokens() {}

  static Token fetch(EntraIdentity identity, String resource, String mend) {
    try {
      var request = new TokenRequestContext().addScopes("https://" + resource + "/.default");
      AccessToken token = requireNonNull(credential(identity).getToken(request).block(TIMEOUT));
      return new Token(token.getToken(), token.getExpiresAt().toInstant());
    } catch (RuntimeException e) {
      String secret = identity.client().secret();
      String cause =
          secret.isEmpty() ? Failure.causeOf(e) : Failure.causeOf(e).replace(secret, "***");
      throw Failure.passing(
          "Cannot get an Entra ID token for %s: %s.\n%s"
              .formatted(resource, cause.lines().findFirst().orElse("no answer"), mend));
    }
  }

  private static TokenCredential credential(EntraIdentity identity) {
    return switch (identity.method()) {
      case CLIENT_SECRET ->
          application(new ClientSecretCredentialBuilder(), identity)
              .clientSecret(identity.client().secret())
              .build();
      case WORKLOAD_IDENTITY ->
          application(new WorkloadIdentityCredentialBuilder(), identity).build();
      case MANAGED_IDENTITY -> {
        var builder = new ManagedIdentityCredentialBuilder().httpClient(http(identity));
        String id = identity.client().identity();
        yield (id.isEmpty() ? builder : builder.clientId(id)).build();
      }
    };
  }

  /// What is not set here, a workload identity takes from the environment.
  private static <B extends AadCredentialBuilderBase<B>> B application(
      B builder, EntraIdentity identity) {
    if (!identity.client().identity().isEmpty()) {
      builder.clientId(identity.client().identity());
    }
    if (!identity.tenant().isEmpty()) {
      builder.tenantId(identity.tenant());
    }
    if (!identity.authority().isEmpty()) {
      builder.authorityHost(identity.authority());
    }
    return builder.disableInstanceDiscovery().httpClient(http(identity));
  }

  /// With a token endpoint, every request goes there, wherever the library meant it to go.
  private static HttpClient http(EntraIdentity identity) {
    if (!(identity.tokenEndpoint() instanceof URI endpoint)) {
      return HTTP;
    }
    return request ->
        HTTP.send(
            request
                .copy()
                .setUrl(
                    UrlBuilder.parse(request.getUrl())
                        .setScheme(endpoint.getScheme())
                        .setHost(endpoint.getHost())
                        .setPort(endpoint.getPort())
                        .toString()));
  }
}
