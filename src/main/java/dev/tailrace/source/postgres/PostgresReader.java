package dev.tailrace.source.postgres;

import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.FrameReader;
import dev.tailrace.postgres.Frames;
import dev.tailrace.source.LogReader;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.pgclient.PgConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// Streams a slot as batches.
///
/// A fast shutdown waits until every reader has confirmed the whole log, which this one cannot do
/// while a destination is down, or when its checkpoint is kept in that same server. The server
/// first ends its ordinary connections, though. So the reader keeps one open as a sentinel, and
/// hangs up as soon as that one closes.
final class PostgresReader implements LogReader {

  /// The server sends each change in a packet of its own as long as they are read at once, and
  /// spends most of its time doing so. A reader that is behind lets them gather.
  private static final Duration GATHER = Duration.ofMillis(10);

  /// Twice `wal_sender_timeout`. The server sends a keepalive well within that, even while busy.
  private static final Duration MAX_SILENCE = Duration.ofMinutes(2);

  private final Database database;
  private final SchemaLookup schemas;
  private final PgOutputDecoder decoder;
  private final ReplicationConnection connection;
  private final FrameReader frames;
  private @Nullable PgConnection sentinel;
  private boolean closed;
  private volatile boolean serverStopping;
  private Instant renewed = Instant.now();
  private long confirmed;
  private Duration pause = Duration.ZERO;

  PostgresReader(
      Database database, String slot, String publication, Checkpoint start, SchemaLookup schemas) {
    this.database = database;
    this.schemas = schemas;
    this.confirmed = start.position().commit();
    this.connection = ReplicationConnection.open(database);
    this.decoder = new PgOutputDecoder(start, connection.hasUncheckedText(), database.errors());
    try {
      renewSentinel();
    } catch (Failure failure) {
      connection.close();
      throw failure;
    }
    this.frames = connection.start(slot, publication);
  }

  @Override
  public Multi<ChangeBatch> changes() {
    return Multi.createBy()
        .repeating()
        .uni(() -> frames.read(pause).chain(this::decode))
        .indefinitely();
  }

  @Override
  public void confirm(long commit) {
    requireConnected();
    confirmed = Math.max(confirmed, commit);
    connection.sendStatus(confirmed, frames.silence().toSeconds() > 10);
  }

  @Override
  public void inspect() {
    requireConnected();
    SynchronousStandbys.requireNotListed(database);
    if (renewed.plus(Database.CONNECTION_LIFETIME).isBefore(Instant.now())) {
      renewSentinel();
    }
  }

  @Override
  public void close() {
    connection.close();
    replaceSentinel(null);
  }

  private Uni<ChangeBatch> decode(Frames read) {
    return schemas
        .describe(PgOutputDecoder.relationsIn(read))
        .map(tables -> decoder.decode(read, tables))
        .invoke(batch -> {
          boolean trickling =
              !batch.changes().isEmpty() && read.length() < FrameReader.READ_BYTES / 2;
          pause = trickling && !batch.live() ? GATHER : Duration.ZERO;
        });
  }

  private void requireConnected() {
    if (serverStopping) {
      throw database.errors().passing("the server has ended a connection, and may be stopping");
    }
    if (frames.failure().orElse(null) instanceof Failure failure) {
      throw failure;
    }
    if (frames.silence().compareTo(MAX_SILENCE) > 0) {
      throw database.errors().passing("the replication connection has gone silent");
    }
  }

  /// Fails during a smart shutdown, which refuses new connections and waits for the old ones.
  private void renewSentinel() {
    PgConnection fresh = database.connect(Map.of());

    fresh.closeHandler(() -> {
      serverStopping = true;
      connection.close();
    });
    replaceSentinel(fresh);
    renewed = Instant.now();
  }

  private synchronized void replaceSentinel(@Nullable PgConnection fresh) {
    PgConnection old = closed ? fresh : sentinel;
    closed |= fresh == null;
    sentinel = closed ? null : fresh;
    if (old != null) {
      old.closeHandler(() -> {}).closeAndForget();
    }
  }
}
