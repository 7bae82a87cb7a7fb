package dev.tailrace.destination.http;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/// Where events are posted. Its text leaves out the query, which may hold a secret.
///
/// @param target the path and the query, as the request line has them
record Endpoint(Server server, String target) {

  /// [URI#getHost] knows no underscores, which the names of containers often have.
  private static final Pattern AUTHORITY =
      Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");

  private static final int HTTP_PORT = 80;
  private static final int HTTPS_PORT = 443;

  record Server(boolean tls, String host, int port) {

    @Override
    public String toString() {
      return (tls ? "https://" : "http://") + host + (port == defaultPort(tls) ? "" : ":" + port);
    }
  }

  /// No failure quotes from the text.
  static Endpoint parse(String text) {
    URI url;
    try {
      url = new URI(new URI(text.strip()).toASCIIString());
    } catch (URISyntaxException _) {
      throw malformed();
    }
    String authority = requireNonNullElse(url.getRawAuthority(), "");
    if (authority.contains("@")) {
      throw Failure.invalid("A URL may not hold a login. Put it in a credential.");
    }
    boolean tls = "https".equalsIgnoreCase(url.getScheme());
    Matcher server = AUTHORITY.matcher(authority);
    if (!(tls || "http".equalsIgnoreCase(url.getScheme()))
        || !server.matches()
        || url.getRawFragment() != null) {
      throw malformed();
    }
    int port = UrlText.port(server.group(2), defaultPort(tls));
    String path = url.getRawPath().isEmpty() ? "/" : url.getRawPath();
    return new Endpoint(
        new Server(tls, server.group(1).toLowerCase(Locale.ROOT), port),
        url.getRawQuery() == null ? path : path + "?" + url.getRawQuery());
  }

  boolean hasQuery() {
    return target.contains("?");
  }

  @Override
  public String toString() {
    return server + (hasQuery() ? target.substring(0, target.indexOf('?')) : target);
  }

  private static int defaultPort(boolean tls) {
    return tls ? HTTPS_PORT : HTTP_PORT;
  }

  private static Failure malformed() {
    return Failure.invalid(
        "This is not an HTTP URL. Write https://host:port/path, with any space, brace or # percent-encoded.");
  }
}
