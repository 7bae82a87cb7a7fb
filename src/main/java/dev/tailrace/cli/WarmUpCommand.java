package dev.tailrace.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tailrace.change.Failure;
import dev.tailrace.group.Rehearsal;
import io.quarkus.runtime.Quarkus;
import io.vertx.mutiny.core.Vertx;
import jakarta.enterprise.inject.spi.CDI;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.text.Normalizer;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.eclipse.microprofile.config.ConfigProvider;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/// The training run of the [AOT cache](https://openjdk.org/jeps/483), which the launcher has the
/// JVM record. The service starts with a socket of its own as its database, and made-up changes go
/// to a broker of its own.
@Command(name = "warm-up", description = "Makes the start-up cache anew, for this Java.")
final class WarmUpCommand implements Callable<Integer> {

  private static final String HOST = "127.0.0.1";
  private static final InetAddress LOOPBACK = InetAddress.ofLiteral(HOST);

  /// These outrank the environment, which may be that of a real service.
  private static final Map<String, String> KEEP_TO_ITSELF =
      Map.of(
          "quarkus.http.host", HOST,
          "quarkus.http.port", "0",
          "quarkus.http.ssl-port", "0",
          "quarkus.otel.sdk.disabled", "true");

  private final CountDownLatch called = new CountDownLatch(1);

  @Override
  public Integer call() throws IOException {
    var _ = new CommandLine(new Tailrace()).getUsageMessage();
    try (var socket = new ServerSocket(0, 50, LOOPBACK);
        var rehearsal = new Rehearsal()) {
      Configuration configuration =
          configuration(HOST + ":" + socket.getLocalPort(), rehearsal.destination());
      Service.configure(configuration);
      KEEP_TO_ITSELF.forEach(System::setProperty);
      Thread.startVirtualThread(() -> hangUpOnCallers(socket));
      Thread.ofPlatform().daemon().start(() -> rehearse(rehearsal, configuration));
      Quarkus.run(Service.class);
    }
    return 0;
  }

  private static Configuration configuration(String database, String destination)
      throws IOException {
    Path file = Files.createTempFile("tailrace", ".yaml");
    try {
      Files.writeString(
          file,
          """
          groups:
            orders:
              tables: [public.orders]
              destination: %s
          """
              .formatted(destination));
      return Configuration.load(
          file, Map.of(Configuration.HOME_VARIABLE, "postgresql://nobody@" + database + "/none"));
    } finally {
      Files.delete(file);
    }
  }

  private void hangUpOnCallers(ServerSocket socket) {
    while (!socket.isClosed()) {
      try (var caller = socket.accept()) {
        var _ = caller.getInputStream().read();
        called.countDown();
      } catch (IOException _) {
        // The caller has gone first, or the run is over.
      }
    }
  }

  private void rehearse(Rehearsal rehearsal, Configuration configuration) {
    int exitCode = 1;
    try {
      if (!called.await(2, TimeUnit.MINUTES)) {
        throw Failure.passing("The service did not start.");
      }
      probeReadiness();
      deriveKeys();
      rehearsal.run(
          CDI.current().select(Vertx.class).get(),
          configuration.home(),
          configuration.declared().groups().getFirst());
      StreamingClasses.load();
      exitCode = 0;
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalStateException(e);
    } finally {
      Quarkus.asyncExit(exitCode);
    }
  }

  private static void probeReadiness() throws IOException {
    int port = ConfigProvider.getConfig().getValue("quarkus.http.port", Integer.class);
    try (var socket = new Socket(LOOPBACK, port)) {
      socket
          .getOutputStream()
          .write(
              "GET /q/health/ready HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"
                  .getBytes(US_ASCII));
      socket.getInputStream().transferTo(OutputStream.nullOutputStream());
    }
  }

  /// As the SCRAM logins of a start do, with PostgreSQL's number of rounds.
  private static void deriveKeys() throws GeneralSecurityException {
    char[] password = Normalizer.normalize("rehearsal", Normalizer.Form.NFKC).toCharArray();
    for (int login = 0; login < 20; login++) {
      SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
          .generateSecret(new PBEKeySpec(password, new byte[16], 4096, 256));
    }
  }
}
