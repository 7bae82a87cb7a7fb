package dev.tailrace.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.cloud.EntraIdentity;
import dev.tailrace.cloud.EntraIdentity.Method;
import dev.tailrace.cloud.RenewedToken;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/// The parameters of a URL that say where its [Password] comes from. They are not libpq's.
final class PasswordParameters {
  static final List<String> NAMES =
      List.of(
          "password_file",
          "auth",
          "aws_region",
          "tenant",
          "client_id",
          "authority",
          "token_endpoint");

  private static final Pattern RDS_HOST =
      Pattern.compile(
          "(?i).+\\.([a-z]+(?:-[a-z]+)+-\\d+)\\.rds\\.amazonaws\\.com|.+\\.rds\\.(cn-[a-z]+-\\d+)\\.amazonaws\\.com\\.cn");

  private final Map<String, String> parts;
  private final String auth;

  private PasswordParameters(Map<String, String> parts) {
    this.parts = parts;
    this.auth = parts.getOrDefault("auth", "password");
  }

  /// @param encrypted whether the connection is sure to use TLS
  /// @return null if the URL's own password serves
  static @Nullable Password read(Map<String, String> parts, String host, boolean encrypted) {
    Password password = new PasswordParameters(parts).password(host);
    if (!encrypted && (password instanceof Password.RdsIam || password instanceof Password.Entra)) {
      throw Failure.invalid(
          "A token is sent as it is, so the URL's auth needs sslmode=verify-full, verify-ca or require.");
    }
    return password;
  }

  private @Nullable Password password(String host) {
    return switch (auth) {
      case "password" -> {
        allowOnly("password", "password_file");
        yield file();
      }
      case "rds-iam" -> {
        allowOnly("aws_region");
        yield new Password.RdsIam(region(host));
      }
      case "entra-client-secret" -> {
        allowOnly(
            "password", "password_file", "tenant", "client_id", "authority", "token_endpoint");
        if (!parts.keySet().containsAll(List.of("tenant", "client_id"))
            || !(parts.containsKey("password") || parts.containsKey("password_file"))) {
          throw Failure.invalid(
              "auth=entra-client-secret needs tenant, client_id, and the client's secret as the password or in password_file.");
        }
        yield entra(Method.CLIENT_SECRET, host);
      }
      case "entra-workload-identity" -> {
        allowOnly("tenant", "client_id", "authority", "token_endpoint");
        yield entra(Method.WORKLOAD_IDENTITY, host);
      }
      case "entra-managed-identity" -> {
        allowOnly("client_id", "token_endpoint");
        yield entra(Method.MANAGED_IDENTITY, host);
      }
      default ->
          throw Failure.invalid(
              "The URL's auth must be password, rds-iam, entra-client-secret, entra-workload-identity or entra-managed-identity.");
    };
  }

  private void allowOnly(String... used) {
    for (String name : parts.keySet()) {
      if ((NAMES.contains(name) || name.equals("password"))
          && !name.equals("auth")
          && !List.of(used).contains(name)) {
        throw Failure.invalid("The URL's %s does not apply to auth=%s.".formatted(name, auth));
      }
    }
  }

  private Password.@Nullable InFile file() {
    if (!(parts.get("password_file") instanceof String name)) {
      return null;
    }
    if (parts.containsKey("password")) {
      throw Failure.invalid("Give the URL a password or a password_file, not both.");
    }
    if (name.indexOf('\0') >= 0 || !Files.isReadable(Path.of(name))) {
      throw Failure.invalid("The URL's password_file, " + name + ", cannot be read.");
    }
    return new Password.InFile(Path.of(name));
  }

  /// The SDK would ask the metadata address, and learn the machine's region, not the database's.
  private String region(String host) {
    if (parts.get("aws_region") instanceof String given && given.matches("[a-z0-9-]+")) {
      return given;
    }
    Matcher name = RDS_HOST.matcher(host);
    if (parts.containsKey("aws_region") || !name.matches()) {
      throw Failure.invalid(
          "auth=rds-iam needs RDS's own name of the host, or a region such as aws_region=eu-west-1.");
    }
    return requireNonNullElse(name.group(1), name.group(2)).toLowerCase(Locale.ROOT);
  }

  private Password entra(Method method, String host) {
    String tenant =
        parts.get("tenant") instanceof String given ? EntraIdentity.checkedTenant(given) : "";
    String authority =
        parts.get("authority") instanceof String given ? EntraIdentity.checkedAuthority(given) : "";
    URI endpoint =
        parts.get("token_endpoint") instanceof String given
            ? EntraIdentity.checkedEndpoint(given)
            : null;
    Password.InFile file = file();
    return new Password.Entra(
        new RenewedToken(
            () -> {
              var client =
                  new Credential(
                      parts.getOrDefault("client_id", ""),
                      file == null ? parts.getOrDefault("password", "") : file.read());
              return new EntraIdentity(method, client, tenant, authority, endpoint)
                  .token(resource(host), "Check the URL's auth, tenant, client_id and secret.");
            },
            InstantSource.system()));
  }

  /// Each of Azure's clouds has its own name for its PostgreSQL servers.
  private static String resource(String host) {
    return "ossrdbms-aad.database."
        + Stream.of("usgovcloudapi.net", "chinacloudapi.cn")
            .filter(host::endsWith)
            .findAny()
            .orElse("windows.net");
  }
}
