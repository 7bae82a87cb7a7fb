package dev.tailrace.faults;

import dev.tailrace.testing.Machine;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/// A TCP connection's way to a server on loopback, which can be made to fail.
final class Cable implements AutoCloseable {
  private static final class Connection {
    final Socket client;
    final Socket server;
    volatile boolean severed;

    Connection(Socket client, Socket server) {
      this.client = client;
      this.server = server;
    }
  }

  private final ServerSocket door =
      Machine.unchecked(
          () -> new ServerSocket(Machine.freePort(), 100, InetAddress.getLoopbackAddress()));
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private final IntSupplier target;
  private volatile boolean stalled;

  /// @param target the server's port, which is asked for each connection
  Cable(IntSupplier target) {
    this.target = target;
    Thread.startVirtualThread(this::accept);
  }

  int port() {
    return door.getLocalPort();
  }

  /// Both ends of each connection learn that it is over.
  void cut() {
    connections.forEach(this::end);
  }

  /// Nothing passes meanwhile, and nothing is lost.
  void stall(boolean on) {
    stalled = on;
  }

  /// Ends each connection for one end only. The other hears nothing more, not even that.
  void halfOpen(boolean clientKnows) {
    for (Connection each : connections) {
      if (!each.severed) {
        each.severed = true;
        close(clientKnows ? each.client : each.server);
      }
    }
  }

  @Override
  public void close() {
    close(door);
    cut();
  }

  private void accept() {
    while (!door.isClosed()) {
      Socket client = null;
      try {
        client = door.accept();
        var connection =
            new Connection(client, new Socket(InetAddress.getLoopbackAddress(), target.getAsInt()));
        connections.add(connection);
        Thread.startVirtualThread(() -> carry(connection, connection.client, connection.server));
        Thread.startVirtualThread(() -> carry(connection, connection.server, connection.client));
      } catch (IOException _) {
        close(client);
      }
    }
  }

  private void carry(Connection connection, Socket from, Socket to) {
    byte[] buffer = new byte[32 * 1024];
    try {
      to.setTcpNoDelay(true);
      for (int read; (read = from.getInputStream().read(buffer)) > 0; ) {
        while (stalled) {
          LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
        }
        if (!connection.severed) {
          to.getOutputStream().write(buffer, 0, read);
        }
      }
    } catch (IOException _) {
      // One end has gone.
    }
    close(from);
    if (!connection.severed || to.isClosed()) {
      end(connection);
    }
  }

  private void end(Connection connection) {
    connections.remove(connection);
    close(connection.client);
    close(connection.server);
  }

  private static void close(Closeable socket) {
    try (socket) {
      // Closing is all.
    } catch (IOException _) {
      // It is of no more use either way.
    }
  }
}
