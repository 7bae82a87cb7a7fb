package dev.tailrace.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.change.UrlText;
import io.vertx.pgclient.PgConnectOptions;
import io.vertx.pgclient.SslMode;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// A [libpq URL](https://www.postgresql.org/docs/18/libpq-connect.html#LIBPQ-CONNSTRING-URIS).
/// Neither its text nor any error about it shows the password.
public final class PostgresUrl {

  private static final Pattern SYNTAX =
      Pattern.compile(
          """
          (?i:postgres(?:ql)?)://
          (?:(?<user>[^:/?]*)(?::(?<password>[^/?]*))?@)?
          (?<hosts>[^/?@]*)
          (?:/(?<dbname>[^?@]*))?
          (?:\\?(?<query>.*))?
          """,
          Pattern.COMMENTS);
  private static final Pattern HOST =
      Pattern.compile("([\\w.-]*|\\[[\\p{XDigit}:.]+])(?::(\\d{1,5}))?");
  private static final List<String> PARTS = List.of("user", "password", "host", "port", "dbname");
  private static final List<String> OPTIONS =
      Stream.concat(
              Stream.of(
                  "sslmode",
                  "sslrootcert",
                  "sslcert",
                  "sslkey",
                  "connect_timeout",
                  "target_session_attrs"),
              PasswordParameters.NAMES.stream())
          .toList();

  private record Host(String name, int port) {}

  private final List<Host> hosts;
  private final Supplier<Credential> login;
  private final Map<String, String> parts;
  private final String database;
  private final SslMode sslMode;

  private final int connectSeconds;
  private final @Nullable Password password;

  private PostgresUrl(Map<String, String> parts, Supplier<Credential> login) {
    this.parts = parts;
    this.login = login;
    hosts = hosts(parts);
    if (!List.of("any", "read-write", "primary")
        .contains(parts.getOrDefault("target_session_attrs", "any"))) {
      throw Failure.invalid(
          "Tailrace needs the primary, so target_session_attrs may be only read-write or primary.");
    }
    database = parts.getOrDefault("dbname", userIn(parts));
    sslMode = sslMode(parts.getOrDefault("sslmode", trustsTheJvm() ? "verify-full" : "prefer"));
    if (trustsTheJvm() && sslMode != SslMode.VERIFY_FULL) {
      throw Failure.invalid(
          "Anyone can get a certificate from a public authority, so sslrootcert=system needs sslmode=verify-full.");
    }

    connectSeconds = number("connect_timeout", parts.getOrDefault("connect_timeout", "10"), 3600);
    boolean verified = sslMode == SslMode.VERIFY_CA || sslMode == SslMode.VERIFY_FULL;
    TlsFiles.check(tlsFiles(), verified && !trustsTheJvm());
    password =
        PasswordParameters.read(
            parts, hosts.getFirst().name(), verified || sslMode == SslMode.REQUIRE);
  }

  public static PostgresUrl parse(String text) {
    Matcher url = SYNTAX.matcher(text.strip());
    List<Matcher> hosts =
        url.matches()
            ? Stream.of(url.group("hosts").split(",", -1)).map(HOST::matcher).toList()
            : List.of();
    if (hosts.isEmpty() || !hosts.stream().allMatch(Matcher::matches)) {
      throw Failure.invalid(
          "This is not a PostgreSQL URL. Write postgresql://user:password@host:5432/database,"
              + " with any / ? or % in the password percent-encoded.");
    }
    var parts = new HashMap<String, String>();
    parts.put("host", hosts.stream().map(host -> host.group(1)).collect(Collectors.joining(",")));
    parts.put(
        "port",
        hosts.stream()
            .map(host -> requireNonNullElse(host.group(2), ""))
            .collect(Collectors.joining(",")));
    for (String part : List.of("user", "password", "dbname")) {
      if (url.group(part) instanceof String value && !value.isEmpty()) {
        parts.put(part, UrlText.decode(value));
      }
    }
    if (url.group("query") instanceof String query && !query.isEmpty()) {
      for (String parameter : query.split("&", -1)) {
        String[] pair = parameter.split("=", 2);
        String name = pair[0].toLowerCase(Locale.ROOT);
        if (pair.length < 2 || !(PARTS.contains(name) || OPTIONS.contains(name))) {
          // A password with a bare ? or & ends up here, so only a name before = is shown.
          throw Failure.invalid(
              "The URL has an unknown parameter%s. Known are %s and %s."
                  .formatted(
                      pair.length == 2 && name.matches("[a-z_]+") ? ", " + name : "",
                      String.join(", ", OPTIONS),
                      String.join(", ", PARTS)));
        }
        parts.put(name, UrlText.decode(pair[1]));
      }
    }
    var login = new Credential(userIn(parts), parts.getOrDefault("password", ""));
    return new PostgresUrl(parts, () -> login);
  }

  /// The same place, with a login that is asked for at each new connection. One without an identity
  /// keeps the URL's user.
  public PostgresUrl withLogin(Supplier<Credential> rotating) {
    var place = new HashMap<>(parts);
    PasswordParameters.NAMES.forEach(place::remove);
    return new PostgresUrl(place, () -> rotating.get().orUser(userIn(parts)));
  }

  /// Whether it logs in with a file or a cloud identity of the machine that Tailrace runs on.
  public boolean usesLocalSecret() {
    return password != null;
  }

  Optional<String> loginMend() {
    return Optional.ofNullable(password).map(Password::mend);
  }

  public boolean hasPassword() {
    return parts.containsKey("password");
  }

  /// The first, if there are several.
  public String host() {
    return hosts.getFirst().name();
  }

  int hostCount() {
    return hosts.size();
  }

  public String user() {
    return login.get().identity();
  }

  public String database() {
    return database;
  }

  boolean prefersTls() {
    return sslMode == SslMode.PREFER;
  }

  /// Options whose session settings win over those of the role and the database.
  ///
  /// It may wait if the URL [uses a local secret][#usesLocalSecret].
  ///
  /// @param host its place in the URL, from 0
  public PgConnectOptions connectOptions(int host) {
    Credential now = login.get();
    var options =
        new PgConnectOptions()
            .setHost(hosts.get(host).name().replaceAll("[\\[\\]]", ""))
            .setPort(hosts.get(host).port())
            .setUser(now.identity())
            .setPassword(
                password == null
                    ? now.secret()
                    : password.at(hosts.get(host).name(), hosts.get(host).port(), now.identity()))
            .setDatabase(database)
            .setSslMode(sslMode)
            .setConnectTimeout(connectSeconds * 1000)
            .setTcpKeepAlive(true)
            .setHostnameVerificationAlgorithm(sslMode == SslMode.VERIFY_FULL ? "HTTPS" : "")
            .addProperty("application_name", Sessions.NAME_PREFIX + Sessions.OWN)
            .addProperty("search_path", "pg_catalog")
            .addProperty("statement_timeout", "0")
            .addProperty("jit", "off")
            .addProperty("quote_all_identifiers", "off")
            .addProperty("idle_session_timeout", "0")
            .addProperty("default_transaction_isolation", "read committed");
    TlsFiles.apply(tlsFiles(), options);
    if (trustsTheJvm()) {
      TlsFiles.trustTheJvm(options);
    }
    return options;
  }

  private boolean trustsTheJvm() {
    return "system".equals(parts.get("sslrootcert"));
  }

  private Map<String, String> tlsFiles() {
    var files = new HashMap<>(parts);
    files.remove("sslrootcert", "system");
    return files;
  }

  @Override
  public String toString() {
    return hosts.stream()
            .map(host -> host.name() + ":" + host.port())
            .collect(Collectors.joining(","))
        + "/"
        + database;
  }

  private static String userIn(Map<String, String> parts) {
    return parts.getOrDefault("user", requireNonNullElse(System.getProperty("user.name"), ""));
  }

  private static SslMode sslMode(String name) {
    try {
      return SslMode.of(name);
    } catch (IllegalArgumentException _) {
      throw Failure.invalid(
          "The URL's sslmode must be disable, allow, prefer, require, verify-ca or verify-full.");
    }
  }

  /// One port may stand for all hosts.
  private static List<Host> hosts(Map<String, String> parts) {
    String[] names = parts.getOrDefault("host", "").split(",", -1);
    String[] ports = parts.getOrDefault("port", "").split(",", -1);
    if (ports.length != 1 && ports.length != names.length) {
      throw Failure.invalid("The URL needs one port, or one for each host.");
    }
    return IntStream.range(0, names.length)
        .mapToObj(i -> {
          String port = ports[i % ports.length];
          return new Host(
              names[i].isEmpty() ? "localhost" : names[i],
              number("port", port.isEmpty() ? "5432" : port, 65_535));
        })
        .toList();
  }

  private static int number(String name, String text, int max) {
    int value = text.matches("\\d{1,5}") ? Integer.parseInt(text) : 0;
    if (value < 1 || value > max) {
      throw Failure.invalid("The URL's %s must be a number from 1 to %d.".formatted(name, max));
    }
    return value;
  }
}
