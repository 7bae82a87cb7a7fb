package dev.tailrace.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import org.jspecify.annotations.Nullable;

/// The parts of a URL. In their percent-encoding, `+` is a plus and never a space.
public final class UrlText {

  private UrlText() {}

  public static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }

  public static String decode(String text) {
    try {
      return URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException _) {
      throw Failure.invalid("The URL has a % with no two hex digits after it. Write % as %25.");
    }
  }

  /// @param digits up to five, or null if the URL names no port
  public static int port(@Nullable String digits, int otherwise) {
    if (digits == null) {
      return otherwise;
    }
    int port = Integer.parseInt(digits);
    if (port < 1 || port > 65_535) {
      throw Failure.invalid("A port is a number from 1 to 65535.");
    }
    return port;
  }
}
