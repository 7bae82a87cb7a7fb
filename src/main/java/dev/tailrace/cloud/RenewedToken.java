package dev.tailrace.cloud;

import dev.tailrace.change.Failure;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.function.Supplier;

/// Keeps a token until half of its life has passed. If the issuer is down then, the token serves on
/// until it expires.
public final class RenewedToken {
  /// Between tries, so that not every connection waits for an issuer that is down.
  private static final Duration PAUSE = Duration.ofSeconds(30);

  private final Supplier<Token> issuer;
  private final InstantSource clock;
  private Token token = new Token("", Instant.MIN);
  private Instant renewal = Instant.MIN;

  public RenewedToken(Supplier<Token> issuer, InstantSource clock) {
    this.issuer = issuer;
    this.clock = clock;
  }

  /// May wait for the issuer, and throws its [Failure] if no token is good any more.
  public synchronized String value() {
    if (!isAhead(renewal) || !isAhead(token.expiry())) {
      renew();
    }
    return token.value();
  }

  private void renew() {
    try {
      token = issuer.get();
      Instant now = clock.instant();
      renewal = now.plus(Duration.between(now, token.expiry()).dividedBy(2));
    } catch (Failure failure) {
      if (!isAhead(token.expiry())) {
        throw failure;
      }
      renewal = clock.instant().plus(PAUSE);
    }
  }

  private boolean isAhead(Instant moment) {
    return moment.isAfter(clock.instant());
  }
}
