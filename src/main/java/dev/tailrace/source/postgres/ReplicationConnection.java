package dev.tailrace.source.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Failure;
import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.FrameReader;
import dev.tailrace.postgres.WireConnection;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;

/// A connection in PostgreSQL's [streaming replication
/// protocol](https://www.postgresql.org/docs/18/protocol-replication.html).
final class ReplicationConnection implements AutoCloseable {
  private static final byte COPY_DATA = 'd';
  private static final byte STANDBY_STATUS = 'r';

  private final WireConnection wire;

  private ReplicationConnection(WireConnection wire) {
    this.wire = wire;
  }

  static ReplicationConnection open(Database database) {
    try {
      return new ReplicationConnection(
          new WireConnection(
              database, Map.of("replication", "database", "wal_sender_timeout", "60s")));
    } catch (Failure failure) {
      if (failure.kind() == Failure.Kind.INVALID && !mayReplicate(database)) {
        String role = database.url().user();
        throw database
            .errors()
            .invalid(
                "the role " + role + " has no replication right",
                "Run " + Platform.of(database).grantReplication(role));
      }
      throw failure;
    }
  }

  boolean hasUncheckedText() {
    return wire.hasUncheckedText();
  }

  /// A line for each earlier timeline: its number, where it ended and why, with tabs between.
  String timelineHistory(int timeline) {
    return wire.query("TIMELINE_HISTORY " + timeline).iterator().next().getString(1);
  }

  /// Streams the slot from its confirmed position.
  FrameReader start(String slot, String publication) {
    FrameReader reader = wire.takeOver();
    wire.sendQuery(
        "START_REPLICATION SLOT %s LOGICAL 0/0 (proto_version '1', publication_names '%s', messages 'true')"
            // These commands know no backslash escapes, and the option is a list of identifiers.
            .formatted(TableName.quote(slot), TableName.quote(publication).replace("'", "''"))
            .getBytes(UTF_8));
    return reader;
  }

  /// @param ping whether the server should answer with a keepalive
  void sendStatus(long flushed, boolean ping) {
    long now = ChronoUnit.MICROS.between(PgOutputDecoder.EPOCH, Instant.now());
    ByteBuf status =
        Unpooled.buffer()
            .writeByte(STANDBY_STATUS)
            .writeLong(flushed)
            .writeLong(flushed)
            .writeLong(flushed);
    wire.send(COPY_DATA, status.writeLong(now).writeBoolean(ping));
  }

  @Override
  public void close() {
    wire.close();
  }

  private static boolean mayReplicate(Database database) {
    return database
        .sql()
        .row(
            "SELECT rolsuper OR rolreplication OR coalesce(pg_has_role(to_regrole('rds_replication'), 'MEMBER'), false) FROM pg_roles WHERE rolname = current_user")
        .getBoolean(0);
  }
}
