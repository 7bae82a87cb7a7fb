package dev.tailrace.testing;

import dev.tailrace.change.Credential;
import io.vertx.amqp.AmqpClient;
import io.vertx.amqp.AmqpClientOptions;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.proton.ProtonReceiver;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.activemq.artemis.api.core.QueueConfiguration;
import org.apache.activemq.artemis.api.core.RoutingType;
import org.apache.activemq.artemis.api.core.SimpleString;
import org.apache.activemq.artemis.api.core.client.ActiveMQClient;
import org.apache.activemq.artemis.api.core.client.ClientSession;
import org.apache.activemq.artemis.api.core.client.ServerLocator;
import org.apache.qpid.proton.amqp.Binary;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.Data;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.message.Message;
import org.awaitility.Awaitility;

/// A real, persistent Artemis broker in a process of its own, on a loopback port. It lets in
/// [#LOGIN], and anyone who gives no login.
public final class ArtemisBroker implements AutoCloseable {

  public static final Credential LOGIN = new Credential("tailrace", "artemis-password");

  private final Path folder = Machine.folder("artemis");
  private final Path log = folder.resolve("broker.log");
  private final int port = Machine.freePort();
  private final AtomicInteger queues = new AtomicInteger();
  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final List<String> jvmFlags;
  private Process process;
  private ServerLocator locator;
  private ClientSession admin;

  public ArtemisBroker(List<String> jvmFlags) {
    this.jvmFlags = jvmFlags;
    start();
  }

  public int port() {
    return port;
  }

  public String url(String address) {
    return "amqp://127.0.0.1:" + port + "/" + address;
  }

  public String newQueue() {
    return create("queue" + queues.incrementAndGet());
  }

  /// A queue for which the broker rejects any larger message.
  public String newQueue(int maxMessageBytes) {
    return create(ArtemisProcess.LIMITED + maxMessageBytes + "-" + queues.incrementAndGet());
  }

  public long size(String queue) {
    return Machine.unchecked(() -> admin.queueQuery(SimpleString.of(queue)).getMessageCount());
  }

  public List<byte[]> bodies(String queue) {
    return messages(queue).stream().map(ArtemisBroker::body).toList();
  }

  public List<Message> messages(String queue) {
    return messages(queue, size(queue));
  }

  /// A queue's first messages, which stay in it.
  public List<Message> messages(String queue, long count) {
    if (count == 0) {
      return List.of();
    }
    var messages = new ArrayList<Message>();
    var all = new CompletableFuture<List<Message>>();
    AmqpClient client = client();
    client
        .connect()
        .onComplete(
            connection -> {
              ProtonReceiver browser = connection.unwrap().createReceiver(queue);
              ((Source) browser.getSource()).setDistributionMode(Symbol.valueOf("copy"));
              browser
                  .handler((_, message) -> {
                    if (messages.add(message) && messages.size() == count) {
                      all.complete(List.copyOf(messages));
                    }
                  })
                  .open();
            },
            all::completeExceptionally);
    try {
      return all.orTimeout(30, TimeUnit.SECONDS).join();
    } finally {
      client.close();
    }
  }

  public static byte[] body(Message message) {
    Binary body = ((Data) message.getBody()).getValue();
    return Arrays.copyOfRange(
        body.getArray(), body.getArrayOffset(), body.getArrayOffset() + body.getLength());
  }

  public AmqpClient client() {
    return AmqpClient.create(vertx, new AmqpClientOptions().setHost("127.0.0.1").setPort(port));
  }

  /// Has the broker reject some of the next messages as if it were full, and waits until it has.
  public void falter() {
    long before = falters();
    Machine.unchecked(() -> {
      process.getOutputStream().write('\n');
      process.getOutputStream().flush();
      return null;
    });
    Awaitility.await().atMost(Duration.ofSeconds(30)).until(() -> falters() > before);
  }

  public void start() {
    var arguments = new ArrayList<>(jvmFlags);
    arguments.addAll(
        List.of(
            "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
            "-cp",
            System.getProperty("java.class.path"),
            ArtemisProcess.class.getName(),
            folder.toString(),
            Integer.toString(port)));
    process =
        Machine.start(
            new ProcessBuilder(Machine.java(arguments))
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(log.toFile())));
    locator =
        Machine.unchecked(() -> ActiveMQClient.createServerLocator("tcp://127.0.0.1:" + port));
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .failFast(() -> {
          if (!process.isAlive()) {
            throw new AssertionError(Machine.read(log));
          }
        })
        .ignoreExceptions()
        .untilAsserted(() -> admin = locator.createSessionFactory().createSession());
  }

  public void kill() {
    locator.close(); // First, or it may wait 30 s for the dead broker to answer.
    process.destroyForcibly().onExit().join();
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  @Override
  public void close() {
    vertx.close();
    kill();
    Machine.delete(folder);
  }

  private String create(String name) {
    return Machine.unchecked(() -> {
      admin.createQueue(
          QueueConfiguration.of(name).setRoutingType(RoutingType.ANYCAST).setDurable(true));
      return name;
    });
  }

  private long falters() {
    return Machine.read(log).lines().filter(ArtemisProcess.FALTERED::equals).count();
  }
}
