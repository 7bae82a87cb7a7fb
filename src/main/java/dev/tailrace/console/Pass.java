package dev.tailrace.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/// What a browser holds once it has shown the token. A cookie goes to every port of its host, so it
/// is derived from the token, runs out, and is of no use to the API. Every replica accepts it.
record Pass(String token) {
  static final Duration LIFETIME = Duration.ofHours(12);

  private static final String ALGORITHM = "HmacSHA256";

  Optional<String> issue(String shown, Instant now) {
    long end = now.plus(LIFETIME).getEpochSecond();
    return same(shown.strip(), token)
        ? Optional.of(end + "." + sign("cookie " + end))
        : Optional.empty();
  }

  boolean admits(String cookie, Instant now) {
    String[] parts = cookie.split("\\.", 2);
    return parts.length == 2
        && same(parts[1], sign("cookie " + parts[0]))
        && Long.parseLong(parts[0]) > now.getEpochSecond();
  }

  /// Goes into each form, where a page of another origin cannot read it.
  String formKey(String cookie) {
    return sign("form " + cookie);
  }

  static boolean same(String given, String expected) {
    return MessageDigest.isEqual(given.getBytes(UTF_8), expected.getBytes(UTF_8));
  }

  private String sign(String text) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(new SecretKeySpec(token.getBytes(UTF_8), ALGORITHM));
      return HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public String toString() {
    return "a pass";
  }
}
