package dev.tailrace.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.vertx.mutiny.pgclient.PgConnection;
import io.vertx.mutiny.sqlclient.Row;
import io.vertx.mutiny.sqlclient.RowSet;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/// A connection that Vert.x opens and that is then spoken to in PostgreSQL's own messages. The log
/// and snapshots both come through one, so a value has the same text in each.
public final class WireConnection implements AutoCloseable {
  /// These win over a role's own settings.
  public static final Map<String, String> SETTINGS =
      Map.of(
          "DateStyle",
          "ISO",
          "TimeZone",
          "UTC",
          "IntervalStyle",
          "iso_8601",
          "bytea_output",
          "hex",
          "extra_float_digits",
          "3",
          "standard_conforming_strings",
          "on",
          "array_nulls",
          "on",
          "idle_in_transaction_session_timeout",
          "0");

  /// What a number of `money` means depends on `lc_monetary`, so that has to be the database's,
  /// whatever the role's is.
  private static final String SETTINGS_OF_DATABASE =
"""
SELECT name, CASE WHEN name = 'transaction_timeout' THEN '0'
                  WHEN source NOT IN ('user', 'database user') THEN setting
                  ELSE coalesce((SELECT split_part(own, '=', 2) FROM pg_db_role_setting, unnest(setconfig) own
                                 WHERE setdatabase = d.oid AND setrole = 0 AND own LIKE 'lc_monetary=%'), datcollate) END
FROM pg_settings, pg_database d
WHERE name IN ('lc_monetary', 'transaction_timeout', 'server_encoding') AND datname = current_database()
""";

  private static final byte QUERY = 'Q';
  private static final byte TERMINATE = 'X';

  private final PgConnection connection;
  private final PostgresErrors errors;
  private final boolean uncheckedText;
  private final AtomicBoolean closed = new AtomicBoolean();
  private volatile @Nullable ChannelHandlerContext channel;

  /// In the settings of an application, as the role has them.
  WireConnection(Database database) {
    this.uncheckedText = false;
    this.connection = database.connectAsRole();
    this.errors = database.errors();
  }

  public WireConnection(Database database, Map<String, String> more) {
    var settings = new HashMap<>(SETTINGS);
    settings.putAll(more);
    database
        .sql()
        .list(SETTINGS_OF_DATABASE, row -> row)
        .forEach(row -> settings.put(row.getString(0), row.getString(1)));
    this.uncheckedText = "SQL_ASCII".equals(settings.remove("server_encoding"));
    this.connection = database.connect(settings);
    this.errors = database.errors();
  }

  /// Whether text comes as it is stored, and so may not be UTF-8. The server would end the
  /// connection at such a value if it had to check.
  public boolean hasUncheckedText() {
    return uncheckedText;
  }

  /// Only before [#takeOver].
  public RowSet<Row> query(String command) {
    return errors.await(connection.query(command).execute());
  }

  /// Gives the replies from now on, of which the first is to a statement of its own.
  public FrameReader takeOver() {
    var reader = new FrameReader(errors);
    channel = VertxChannel.takeOver(connection, reader);
    if (channel == null) {
      close();
      throw errors.passing("the server closed the connection");
    }
    sendQuery(("SET client_encoding = " + (uncheckedText ? "SQL_ASCII" : "UTF8")).getBytes(UTF_8));
    return reader;
  }

  public void sendQuery(byte[] script) {
    send(QUERY, Unpooled.buffer().writeBytes(script).writeByte(0));
  }

  public void send(byte type, ByteBuf body) {
    ChannelHandlerContext open = requireNonNull(channel);
    ByteBuf header =
        Unpooled.buffer(Frames.HEADER_BYTES)
            .writeByte(type)
            .writeInt(Integer.BYTES + body.readableBytes());
    // The void promise reports a failed write to the reader, which may not be reading.
    var _ = open.writeAndFlush(Unpooled.wrappedBuffer(header, body), open.voidPromise());
  }

  @Override
  public void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    // Vert.x would wait to read the server's end of the stream, and this socket is read only on
    // demand.
    if (channel instanceof ChannelHandlerContext streaming) {
      var _ =
          streaming.writeAndFlush(Unpooled.buffer().writeByte(TERMINATE).writeInt(Integer.BYTES));
      var _ = streaming.close();
    }
    connection.closeAndForget();
  }
}
