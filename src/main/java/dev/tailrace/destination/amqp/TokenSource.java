package dev.tailrace.destination.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import dev.tailrace.cloud.Token;
import dev.tailrace.destination.eventhubs.Login;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/// Makes the tokens that one connection shows to Event Hubs.
final class TokenSource {

  private static final Duration SIGNATURE_LIFE = Duration.ofHours(1);
  private static final String HMAC = "HmacSHA256";

  private final Context context;
  private final Login login;

  /// One Entra token serves every hub, until a third of its life has passed.
  private @Nullable Future<Token> fetched;

  private Instant staleAt = Instant.MAX;

  TokenSource(Context context, Login login) {
    this.context = context;
    this.login = login;
  }

  String type() {
    return switch (login) {
      case Login.SharedKey _ -> "servicebus.windows.net:sastoken";
      case Login.Entra _ -> "jwt";
    };
  }

  Future<Token> tokenFor(String audience) {
    return switch (login) {
      case Login.SharedKey key -> Future.succeededFuture(sign(key, audience));
      case Login.Entra entra -> fetch(entra);
    };
  }

  private Future<Token> fetch(Login.Entra entra) {
    if (fetched == null || fetched.failed() || Instant.now().isAfter(staleAt)) {
      staleAt = Instant.MAX;
      fetched =
          context
              .executeBlocking(entra::token, false)
              .<Token>map(token -> requireNonNull(token))
              .onSuccess(token -> {
                // A little before the renewal that will want the next one.
                Instant now = Instant.now();
                staleAt = now.plus(Duration.between(now, token.expiry()).dividedBy(3));
              });
    }
    return fetched;
  }

  /// A shared access signature. The key looks like Base64, but its text is what signs.
  private static Token sign(Login.SharedKey key, String audience) {
    Instant expiry = Instant.now().plus(SIGNATURE_LIFE).truncatedTo(ChronoUnit.SECONDS);
    String resource = UrlText.encode(audience);
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(key.key().getBytes(UTF_8), HMAC));
      byte[] signature = mac.doFinal((resource + "\n" + expiry.getEpochSecond()).getBytes(UTF_8));
      return new Token(
          "SharedAccessSignature sr="
              + resource
              + "&sig="
              + UrlText.encode(Base64.getEncoder().encodeToString(signature))
              + "&se="
              + expiry.getEpochSecond()
              + "&skn="
              + UrlText.encode(key.keyName()),
          expiry);
    } catch (GeneralSecurityException | IllegalArgumentException _) {
      throw Failure.invalid(
          "Cannot sign with the shared access key for Event Hubs.\nCheck the group's credential.");
    }
  }
}
