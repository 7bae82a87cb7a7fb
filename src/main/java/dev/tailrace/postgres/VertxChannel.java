package dev.tailrace.postgres;

import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.mutiny.pgclient.PgConnection;
import io.vertx.sqlclient.impl.SocketConnectionBase;
import io.vertx.sqlclient.impl.SqlConnectionInternal;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/// The only use of Vert.x's internals. Its client does TLS and authentication but does not speak
/// the COPY protocol, so a handler takes over the socket of a connection that it has opened.
final class VertxChannel {

  private VertxChannel() {}

  /// From now on the handler gets what the server sends, decrypted. The connection must be idle.
  ///
  /// @return writes to the socket, and closes it, without passing through Vert.x. Null if it is
  ///   closed.
  static @Nullable ChannelHandlerContext takeOver(PgConnection connection, ChannelHandler handler) {
    var internal = (SqlConnectionInternal) connection.getDelegate();
    var socket = ((SocketConnectionBase) internal.unwrap()).socket();
    try {
      return socket
          .channelHandlerContext()
          .pipeline()
          .addBefore("codec", "tailrace", handler)
          .context(handler);
    } catch (NoSuchElementException _) {
      return null; // Netty empties the pipeline of a socket that has closed.
    }
  }
}
