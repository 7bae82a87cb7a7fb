package dev.tailrace.postgres;

import dev.tailrace.change.Failure;
import io.vertx.core.net.ClientOptionsBase;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.PemTrustOptions;
import io.vertx.core.net.TrustOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.List;
import java.util.Map;
import javax.net.ssl.TrustManagerFactory;

/// The PEM files that a database's URL names under libpq's parameters. They are read for each
/// connection.
public final class TlsFiles {
  private TlsFiles() {}

  /// @param verified whether the server's certificate is to be checked
  public static void check(Map<String, String> parameters, boolean verified) {
    for (String name : List.of("sslrootcert", "sslcert", "sslkey")) {
      if (parameters.get(name) instanceof String file && !Files.isReadable(Path.of(file))) {
        throw Failure.invalid("The URL's " + name + ", " + file + ", cannot be read.");
      }
    }
    if (verified && !parameters.containsKey("sslrootcert")) {
      throw Failure.invalid("That sslmode needs sslrootcert=FILE in the URL.");
    }
    if (parameters.containsKey("sslcert") != parameters.containsKey("sslkey")) {
      throw Failure.invalid("A client certificate needs both sslcert and sslkey in the URL.");
    }
  }

  public static void apply(Map<String, String> parameters, ClientOptionsBase options) {
    if (parameters.get("sslrootcert") instanceof String file) {
      options.setTrustOptions(new PemTrustOptions().addCertPath(file));
    } else {
      options.setTrustAll(true);
    }
    if (parameters.get("sslcert") instanceof String file) {
      options.setKeyCertOptions(
          new PemKeyCertOptions().setCertPath(file).setKeyPath(parameters.get("sslkey")));
    }
  }

  /// Vert.x verifies a server only if it is told whom to trust.
  static void trustTheJvm(ClientOptionsBase options) {
    try {
      var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      trust.init((KeyStore) null);
      options.setTrustAll(false).setTrustOptions(TrustOptions.wrap(trust));
    } catch (GeneralSecurityException e) {
      throw Failure.invalid("The JVM's trust store cannot be read: " + Failure.causeOf(e) + ".");
    }
  }
}
