package dev.tailrace.destination.kafka;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import dev.tailrace.cloud.Token;
import dev.tailrace.destination.eventhubs.Login;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.jspecify.annotations.Nullable;

/// Gives Kafka's client an Entra ID token when it logs in, and another before that one expires. It
/// is public because the client makes it by reflection.
public final class EntraCallbacks implements AuthenticateCallbackHandler {

  /// The property that holds the [Login.Entra]. Kafka tells logins apart by their `sasl.`
  /// properties.
  static final String LOGIN = "sasl.tailrace.entra";

  private record Bearer(
      String value, Set<String> scope, long lifetimeMs, String principalName, Long startTimeMs)
      implements OAuthBearerToken {

    @Override
    public String toString() {
      return "a token for " + principalName;
    }
  }

  private Login.@Nullable Entra login;

  @Override
  public void configure(
      Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> modules) {
    login = (Login.Entra) settings.get(LOGIN);
  }

  @Override
  public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
    Login.Entra entra = requireNonNull(login);
    for (Callback callback : callbacks) {
      if (!(callback instanceof OAuthBearerTokenCallback request)) {
        throw new UnsupportedCallbackException(callback);
      }
      try {
        Token token = entra.token();
        request.token(
            new Bearer(
                token.value(),
                Set.of(),
                token.expiry().toEpochMilli(),
                entra.host(),
                System.currentTimeMillis()));
      } catch (Failure failure) {
        request.error("invalid_client", failure.getMessage(), null);
      }
    }
  }

  @Override
  public void close() {}
}
