package dev.tailrace.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.security.auth.callback.Callback;
import javax.security.auth.callback.NameCallback;
import javax.security.auth.callback.UnsupportedCallbackException;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.clients.admin.ScramCredentialInfo;
import org.apache.kafka.clients.admin.ScramMechanism;
import org.apache.kafka.clients.admin.UserScramCredentialUpsertion;
import org.apache.kafka.common.security.auth.AuthenticateCallbackHandler;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerToken;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerValidatorCallback;
import org.apache.kafka.common.security.plain.PlainAuthenticateCallback;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.security.scram.ScramLoginModule;

/// A broker with a second listener that asks for TLS and SASL, within the request size of Event
/// Hubs, and an endpoint that gives out its tokens.
public final class SecureKafka implements AutoCloseable {
  public static final String USER = "cdc";

  /// What a JAAS text would trip over.
  public static final String PASSWORD = "planted \\ pass; word";

  public static final String CONNECTION_STRING =
      "Endpoint=sb://127.0.0.1/;SharedAccessKeyName=send;SharedAccessKey=planted=";
  public static final String CLIENT_SECRET = "planted-client-secret";

  private static final String SIGNATURE = ".signed";

  public final KafkaBroker broker;
  public final SinkCertificate certificate =
      SinkCertificate.create(Machine.folder("certificate"), "broker");
  private final int port = Machine.freePort();
  private final HttpSink tokens = new HttpSink(SecureKafka::issue);

  public SecureKafka() {
    broker =
        new KafkaBroker(
            KafkaBroker.QUICK,
            ",SECURE://127.0.0.1:" + port,
"""
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,SECURE:SASL_SSL
auto.create.topics.enable=false
socket.request.max.bytes=1046528
ssl.keystore.type=PEM
ssl.keystore.location=%s
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-512,OAUTHBEARER,AWS_MSK_IAM
            listener.name.secure.aws_msk_iam.sasl.jaas.config=%6$s required;
listener.name.secure.plain.sasl.jaas.config=%s required;
listener.name.secure.plain.sasl.server.callback.handler.class=%5$s
listener.name.secure.scram-sha-512.sasl.jaas.config=%s required;
listener.name.secure.oauthbearer.sasl.jaas.config=%s required unsecuredLoginStringClaim_sub="broker";
listener.name.secure.oauthbearer.sasl.server.callback.handler.class=%5$s
"""
                .formatted(
                    Machine.write(
                        Machine.folder("key").resolve("key.pem"),
                        Machine.read(certificate.key()) + certificate.pem()),
                    PlainLoginModule.class.getName(),
                    ScramLoginModule.class.getName(),
                    OAuthBearerLoginModule.class.getName(),
                    Logins.class.getName(),
                    MskIamModule.class.getName()));
    var scram =
        new UserScramCredentialUpsertion(
            USER, new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), PASSWORD);
    Machine.unchecked(() -> broker.admin().alterUserScramCredentials(List.of(scram)).all().get());
  }

  public String address() {
    return "127.0.0.1:" + port;
  }

  public String tokenUrl(String path) {
    return tokens.url(path);
  }

  @Override
  public void close() {
    tokens.close();
    broker.close();
  }

  /// A client shows its secret in the body or as a Basic login. A managed identity shows none, and
  /// asks by GET.
  private static void issue(HttpSink.Request request) {
    String basic =
        requireNonNullElse(request.headers().get("authorization"), "").replace("Basic ", "");
    String shown = request.text() + new String(Base64.getDecoder().decode(basic), UTF_8);
    if (request.method().equals("POST") && !shown.contains(CLIENT_SECRET)) {
      request.answer(401);
      return;
    }
    long now = Instant.now().getEpochSecond();
    String token =
        section("{\"alg\":\"HS256\"}")
            + "."
            + section("{\"sub\":\"cdc\",\"iat\":%d,\"exp\":%d}".formatted(now, now + 3600))
            + SIGNATURE;
    request
        .response()
        .putHeader("content-type", "application/json")
        .end(
            "{\"token_type\":\"Bearer\",\"access_token\":\"%s\",\"expires_in\":3600,\"expires_on\":\"%d\"}"
                .formatted(token, now + 3600));
  }

  private static String section(String json) {
    return Base64.getUrlEncoder().withoutPadding().encodeToString(json.getBytes(UTF_8));
  }

  /// Runs in the broker.
  public static final class Logins implements AuthenticateCallbackHandler {
    private record Token(
        String value, Set<String> scope, long lifetimeMs, String principalName, Long startTimeMs)
        implements OAuthBearerToken {}

    @Override
    public void configure(
        Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> modules) {}

    @Override
    public void handle(Callback[] callbacks) throws UnsupportedCallbackException {
      String user = "";
      for (Callback callback : callbacks) {
        switch (callback) {
          case NameCallback name -> user = name.getDefaultName();
          case PlainAuthenticateCallback plain ->
              plain.authenticated(
                  new String(plain.password())
                      .equals(
                          Map.of(USER, PASSWORD, "$ConnectionString", CONNECTION_STRING)
                              .get(user)));
          case OAuthBearerValidatorCallback bearer when bearer.tokenValue().endsWith(SIGNATURE) ->
              bearer.token(
                  new Token(
                      bearer.tokenValue(),
                      Set.of(),
                      System.currentTimeMillis() + 3_600_000,
                      USER,
                      0L));
          case OAuthBearerValidatorCallback bearer -> bearer.error("invalid_token", null, null);
          default -> throw new UnsupportedCallbackException(callback);
        }
      }
    }

    @Override
    public void close() {}
  }
}
