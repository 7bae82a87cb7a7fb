package dev.tailrace.source.relay;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import dev.tailrace.postgres.TlsFiles;
import io.vertx.sqlclient.SqlConnectOptions;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// `scheme://user:password@host:port/database`, with libpq's parameters for TLS. Neither its text
/// nor any error about it shows the password.
public record ServerUrl(
    String host,
    int port,
    String database,
    boolean hasPassword,
    Supplier<Credential> login,
    Tls tls,
    Map<String, String> files) {
  public enum Tls {
    DISABLE,
    PREFER,
    REQUIRE,
    VERIFY_CA,
    VERIFY_FULL
  }

  private static final int CONNECT_MILLIS = 10_000;
  private static final List<String> FILES = List.of("sslrootcert", "sslcert", "sslkey");
  private static final Pattern SYNTAX =
      Pattern.compile(
          "\\w+://(?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?(?<host>[\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(?<port>\\d{1,5}))?/(?<database>[^?@]+)(?:\\?(?<query>.+))?");

  public static ServerUrl parse(String text, String scheme, int defaultPort) {
    Matcher url = SYNTAX.matcher(text.strip());
    if (!url.matches()) {
      throw Failure.invalid(
          "Write this URL as %s://user:password@host:%d/database, with any / ? or %% in the password percent-encoded."
              .formatted(scheme, defaultPort));
    }
    Tls tls = Tls.PREFER;
    var files = new HashMap<String, String>();
    for (String parameter :
        url.group("query") == null ? new String[0] : url.group("query").split("&", -1)) {
      String[] pair = parameter.split("=", 2);
      String name = pair.length == 2 ? pair[0].toLowerCase(Locale.ROOT) : "";
      if (name.equals("sslmode")) {
        tls =
            Stream.of(Tls.values())
                .filter(mode -> mode.name().replace('_', '-').equalsIgnoreCase(pair[1]))
                .findAny()
                .orElseThrow(() ->
                    Failure.invalid(
                        "The URL's sslmode must be disable, prefer, require, verify-ca or verify-full."));
      } else if (!FILES.contains(name)) {
        throw Failure.invalid(
            "The URL has an unknown parameter. Known are sslmode, "
                + String.join(", ", FILES)
                + ".");
      } else {
        files.put(name, UrlText.decode(pair[1]));
      }
    }
    TlsFiles.check(files, tls == Tls.VERIFY_CA || tls == Tls.VERIFY_FULL);
    var login =
        new Credential(
            UrlText.decode(requireNonNullElse(url.group("user"), "")),
            UrlText.decode(requireNonNullElse(url.group("password"), "")));
    return new ServerUrl(
        url.group("host"),
        UrlText.port(url.group("port"), defaultPort),
        UrlText.decode(url.group("database")),
        !login.secret().isEmpty(),
        () -> login,
        tls,
        files);
  }

  /// One without an identity keeps the URL's user.
  public ServerUrl withLogin(Supplier<Credential> rotating) {
    return new ServerUrl(
        host,
        port,
        database,
        hasPassword,
        () -> rotating.get().orUser(login.get().identity()),
        tls,
        files);
  }

  public URI address() {
    return URI.create("sql://" + host + "/" + UrlText.encode(database));
  }

  public String bareHost() {
    return host.replaceAll("[\\[\\]]", "");
  }

  /// Sets all but whether TLS is used.
  public <T extends SqlConnectOptions> T fill(T options) {
    Credential now = login.get();
    options
        .setHost(bareHost())
        .setPort(port)
        .setDatabase(database)
        .setUser(now.identity())
        .setPassword(now.secret())
        .setHostnameVerificationAlgorithm(tls == Tls.VERIFY_FULL ? "HTTPS" : "")
        .setConnectTimeout(CONNECT_MILLIS)
        .setTcpKeepAlive(true);
    TlsFiles.apply(files, options);
    return options;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ServerUrl that
        && toString().equals(that.toString())
        && login.get().identity().equals(that.login.get().identity());
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public String toString() {
    return host + ":" + port + "/" + database;
  }
}
