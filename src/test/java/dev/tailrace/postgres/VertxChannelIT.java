package dev.tailrace.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.Failure;
import dev.tailrace.testing.Servers;
import dev.tailrace.testing.TestDatabase;
import io.netty.buffer.Unpooled;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.Map;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class VertxChannelIT {

  /// Fails first if an upgrade of Vert.x changes the internals that the source relies on.
  @Test
  void aHandlerGetsTheServersRepliesInPlaceOfVertx() {
    Vertx vertx = Vertx.vertx();
    try (var database =
        new Database(
            vertx,
            PostgresUrl.parse(Servers.postgres().database("postgres").url()),
            "Cannot use")) {
      var reader = new FrameReader(database.errors());
      var channel = VertxChannel.takeOver(database.connect(Map.of()), reader);
      byte[] query = "SELECT 6 * 7 AS answer\0".getBytes(UTF_8);
      var _ =
          channel.writeAndFlush(
              Unpooled.buffer().writeByte('Q').writeInt(4 + query.length).writeBytes(query));

      Frames reply = reader.read(Duration.ZERO).await().atMost(Duration.ofSeconds(30));

      channel.close().syncUninterruptibly();
      assertThat(new String(reply.bytes(), 0, reply.length(), UTF_8))
          .startsWith("T")
          .contains("answer", "42", "SELECT 1");
    } finally {
      vertx.closeAndAwait();
    }
  }

  @Test
  void aConnectionThatWasCutBeforeItIsTakenOverIsAPassingFailure() {
    TestDatabase server = Servers.postgres().newDatabase();
    Vertx vertx = Vertx.vertx();
    try (var database = new Database(vertx, PostgresUrl.parse(server.url()), "Cannot use");
        var wire = new WireConnection(database, Map.of())) {
      int pid = wire.query("SELECT pg_backend_pid()").iterator().next().getInteger(0);
      server.execute("SELECT pg_terminate_backend(" + pid + ", 30000)");
      Awaitility.await()
          .untilAsserted(() ->
              assertThatThrownBy(() -> wire.query("SELECT 1")).hasMessageContaining("not active"));

      assertThatThrownBy(wire::takeOver)
          .isInstanceOfSatisfying(
              Failure.class,
              failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.TRANSIENT))
          .hasMessageContaining("closed the connection");
    } finally {
      vertx.closeAndAwait();
    }
  }
}
