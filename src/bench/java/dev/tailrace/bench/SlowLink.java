package dev.tailrace.bench;

import dev.tailrace.testing.Machine;
import dev.tailrace.testing.TestDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/// A link of 100 Mbit/s each way, on loopback, that all its connections share. It counts their
/// bytes.
final class SlowLink implements AutoCloseable {
  private static final long NANOS_A_BYTE = 80;

  /// What a sleep that lasted too long may be made up by.
  private static final long SLACK_NANOS = 5_000_000;

  private final AtomicLong bytes = new AtomicLong();
  private final AtomicLong upFreeAt = new AtomicLong(System.nanoTime());
  private final AtomicLong downFreeAt = new AtomicLong(System.nanoTime());
  private final List<ServerSocket> doors = new ArrayList<>();

  /// The same database, reached over this link.
  TestDatabase to(TestDatabase database) {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    ServerSocket door = Machine.unchecked(() -> new ServerSocket(0, 50, loopback));
    doors.add(door);
    Thread.ofPlatform()
        .daemon()
        .start(() -> {
          try {
            while (true) {
              Socket client = door.accept();
              var server = new Socket(loopback, database.port());
              Thread.ofPlatform().daemon().start(() -> carry(client, server, upFreeAt));
              Thread.ofPlatform().daemon().start(() -> carry(server, client, downFreeAt));
            }
          } catch (IOException _) {
            // The link has been closed.
          }
        });
    return new TestDatabase(door.getLocalPort(), database.name());
  }

  /// Those since the last call.
  long takeBytes() {
    return bytes.getAndSet(0);
  }

  @Override
  public void close() throws IOException {
    for (ServerSocket door : doors) {
      door.close();
    }
  }

  private void carry(Socket from, Socket to, AtomicLong freeAt) {
    byte[] buffer = new byte[64 * 1024];
    try (from;
        to) {
      to.setTcpNoDelay(true);
      for (int read = from.getInputStream().read(buffer);
          read > 0;
          read = from.getInputStream().read(buffer)) {
        long arrival =
            freeAt.accumulateAndGet(
                read * NANOS_A_BYTE,
                (free, nanos) -> Math.max(free, System.nanoTime() - SLACK_NANOS) + nanos);
        while (System.nanoTime() < arrival) {
          LockSupport.parkNanos(arrival - System.nanoTime());
        }
        bytes.addAndGet(read);
        to.getOutputStream().write(buffer, 0, read);
      }
    } catch (IOException _) {
      // One end has hung up.
    }
  }
}
