package dev.tailrace.source.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.shyiko.mysql.binlog.BinaryLogClient;
import com.github.shyiko.mysql.binlog.event.Event;
import com.github.shyiko.mysql.binlog.event.EventHeaderV4;
import com.github.shyiko.mysql.binlog.event.EventType;
import com.github.shyiko.mysql.binlog.event.deserialization.EventDeserializer;
import com.github.shyiko.mysql.binlog.io.ByteArrayInputStream;
import com.github.shyiko.mysql.binlog.network.DefaultSSLSocketFactory;
import com.github.shyiko.mysql.binlog.network.SSLMode;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.DumpBinaryLogGtidCommand;
import com.github.shyiko.mysql.binlog.network.protocol.command.QueryCommand;
import dev.tailrace.change.Credential;
import dev.tailrace.change.Failure;
import dev.tailrace.postgres.TlsFiles;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.ServerUrl;
import io.netty.handler.ssl.util.InsecureTrustManagerFactory;
import io.vertx.core.net.NetClientOptions;
import io.vertx.mutiny.core.Vertx;
import java.io.IOException;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/// A replica's connection. The library logs in and frames the events. It hands them on undecoded,
/// since it would box every value, lose zero dates, and skip an event that it cannot read.
final class BinlogConnection extends BinaryLogClient implements AutoCloseable {
  private static final Duration HEARTBEAT = Duration.ofSeconds(5);
  private static final Duration MAX_SILENCE = Duration.ofMinutes(1);

  private final Socket socket = new Socket();
  private final Line errors;
  private final Place from;
  private @Nullable RuntimeException failure;

  /// @param name of the source's log. The server lets only one reader have it.
  BinlogConnection(Vertx vertx, ServerUrl url, String name, Line errors, Place from) {
    Credential login = url.login().get();
    super(url.bareHost(), url.port(), login.identity(), login.secret());
    this.errors = errors;
    this.from = from;
    setServerId(Integer.toUnsignedLong(name.hashCode() | 1 << 30));
    setKeepAlive(false);
    setBinlogFilename("");
    setConnectTimeout(10_000);
    setHeartbeatInterval(HEARTBEAT.toMillis());
    // The server would hang up on a reader that waits for its destination.
    setNetWriteTimeout(Duration.ofHours(1).toSeconds());
    setSocketFactory(() -> {
      socket.setSoTimeout((int) MAX_SILENCE.toMillis());
      return socket;
    });
    setSSLMode(
        switch (url.tls()) {
          case DISABLE -> SSLMode.DISABLED;
          case PREFER -> SSLMode.PREFERRED;
          case REQUIRE -> SSLMode.REQUIRED;
          case VERIFY_CA -> SSLMode.VERIFY_CA;
          case VERIFY_FULL -> SSLMode.VERIFY_IDENTITY;
        });
    setSslSocketFactory(
        new DefaultSSLSocketFactory("TLS") {
          @Override
          protected void initSSLContext(SSLContext context) throws GeneralSecurityException {
            var files = new NetClientOptions();
            TlsFiles.apply(url.files(), files);
            try {
              context.init(
                  files.getKeyCertOptions() == null
                      ? null
                      : files
                          .getKeyCertOptions()
                          .getKeyManagerFactory(vertx.getDelegate())
                          .getKeyManagers(),
                  (files.isTrustAll()
                          ? InsecureTrustManagerFactory.INSTANCE
                          : files.getTrustOptions().getTrustManagerFactory(vertx.getDelegate()))
                      .getTrustManagers(),
                  null);
            } catch (Exception e) {
              throw new GeneralSecurityException(e);
            }
          }
        });
    registerLifecycleListener(
        new AbstractLifecycleListener() {
          @Override
          public void onCommunicationFailure(BinaryLogClient client, Exception error) {
            fail(errors.explain(error));
          }

          @Override
          public void onEventDeserializationFailure(BinaryLogClient client, Exception error) {
            fail(error instanceof RuntimeException own ? own : errors.explain(error));
          }
        });
  }

  /// Fails unless the login may read the log. It takes no other reader's place.
  void probe() {
    setBlocking(false);
    read(_ -> {});
  }

  /// When the file that it starts in was begun. It takes no other reader's place.
  long fileSeconds() {
    var seconds = new AtomicLong();
    setBlocking(false);
    try {
      read(bytes -> {
        var event = new BinlogEvent(bytes, bytes.length);
        if (event.type() == BinlogEvent.FORMAT_DESCRIPTION
            && seconds.compareAndSet(0, event.seconds())) {
          fail(errors.passing("the rest of the file is not wanted"));
        }
      });
    } catch (Failure failure) {
      if (seconds.get() == 0) {
        throw failure;
      }
    }
    return seconds.get();
  }

  /// Gives each event, until the connection ends.
  void read(Consumer<byte[]> sink) {
    var nothing = new EventHeaderV4();
    nothing.setEventType(EventType.UNKNOWN);
    var handled = new Event(nothing, null);
    setEventDeserializer(
        new EventDeserializer() {
          @Override
          public Event nextEvent(ByteArrayInputStream in) throws IOException {
            if (failure != null) {
              throw new java.io.EOFException();
            }
            byte[] header = in.read(BinlogEvent.HEADER_BYTES);
            byte[] event = Arrays.copyOf(header, BinlogEvent.sizeIn(header));
            in.fill(event, header.length, event.length - header.length);
            sink.accept(event);
            return handled;
          }
        });
    try {
      connect();
    } catch (IOException e) {
      fail(errors.explain(e));
    }
    if (failure != null) {
      throw failure;
    }
  }

  @Override
  protected void setupGtidSet() {}

  @Override
  protected void requestBinaryLogStream() throws IOException {
    long id = isBlocking() ? getServerId() : 0;
    if (getMariaDB()) {
      run("SET @mariadb_slave_capability = 4");
    }
    channel.write(
        switch (from) {
          case FileOffset(String file, long offset) -> new DumpBinaryLogCommand(id, file, offset);
          case MysqlGtids gtids ->
              new DumpBinaryLogGtidCommand(id, "", FileOffset.FIRST_EVENT, gtids.parsed());
          case MariaDbGtids gtids -> {
            run("SET @slave_connect_state = '" + gtids.state() + "'");
            yield new DumpBinaryLogCommand(id, "", FileOffset.FIRST_EVENT);
          }
        });
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException _) {
      // It is closed all the same.
    }
  }

  private void run(String statement) throws IOException {
    channel.write(new QueryCommand(statement));
    checkError(channel.read());
  }

  private void fail(RuntimeException cause) {
    failure = requireNonNullElse(failure, cause);
    close();
  }
}
