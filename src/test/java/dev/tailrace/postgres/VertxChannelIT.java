package dev.tailrace.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tailrace.testing.Servers;
import io.netty.buffer.Unpooled;
import io.vertx.mutiny.core.Vertx;
import java.time.Duration;
import java.util.Map;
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
}
