package dev.tailrace.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.tailrace.change.Failure;
import io.quarkus.runtime.Quarkus;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.text.Normalizer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.eclipse.microprofile.config.ConfigProvider;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/// The training run of the [AOT cache](https://openjdk.org/jeps/483), which the launcher has the
/// JVM record. The service starts with a socket of its own as both database and broker.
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
    try (var socket = new ServerSocket(0, 50, LOOPBACK)) {
      String address = HOST + ":" + socket.getLocalPort();
      Service.configure(configuration(address));
      KEEP_TO_ITSELF.forEach(System::setProperty);
      Thread.startVirtualThread(() -> hangUpOnCallers(socket));
      Thread.ofPlatform().daemon().start(() -> rehearse(address));
      Quarkus.run(Service.class);
    }
    return 0;
  }

  private static Configuration configuration(String address) throws IOException {
    Path file = Files.createTempFile("tailrace", ".yaml");
    try {
      Files.writeString(
          file,
          """
          groups:
            orders:
              tables: [public.orders]
              destination: kafka://%s/orders
          """
              .formatted(address));
      return Configuration.load(
          file, Map.of(Configuration.HOME_VARIABLE, "postgresql://nobody@" + address + "/none"));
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

  private void rehearse(String address) {
    int exitCode = 1;
    try {
      if (!called.await(2, TimeUnit.MINUTES)) {
        throw Failure.passing("The service did not start.");
      }
      probeReadiness();
      deriveAKey();
      openKafkaClients(address);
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

  /// As a SCRAM login does.
  private static void deriveAKey() throws GeneralSecurityException {
    char[] password = Normalizer.normalize("rehearsal", Normalizer.Form.NFKC).toCharArray();
    SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
        .generateSecret(new PBEKeySpec(password, new byte[16], 1, 256));
  }

  private static void openKafkaClients(String address) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers", address,
            "compression.type", "lz4",
            "enable.metrics.push", "false",
            "metric.reporters", "",
            "max.block.ms", "200");
    Admin admin = Admin.create(settings);
    var _ = admin.describeTopics(List.of("orders"));
    var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    var _ = producer.send(new ProducerRecord<>("orders", new byte[1]));
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
  }
}
