package dev.tailrace.source.mysql;

import static java.util.Objects.requireNonNullElse;

import com.github.luben.zstd.ZstdInputStream;
import dev.tailrace.source.relay.Line;
import dev.tailrace.source.relay.Relay;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/// Gathers a binlog's events into transactions, hands on those that commit, and knows the place
/// between each two.
///
/// A transaction's id is its number among all where the place is a MySQL GTID set. Otherwise it is
/// where it starts in the files, which is how MariaDB says what a snapshot shows.
final class BinlogReader implements AutoCloseable {
  /// Takes a transaction that has committed.
  interface Sink {
    /// @param events null if they are from before the reader's start
    void commit(long id, long micros, @Nullable String gtid, @Nullable HeldEvents events);
  }

  private static final int STANDALONE_FLAG = 1;
  private static final int CRC32 = 1;
  private static final int ZSTD = 0;
  private static final int COMPRESSION_FIELD = 2;
  private static final long MAX_PREPARED_BYTES = 4 << 20;

  /// @param before where to start so as to read it again
  private record Prepared(HeldEvents events, Bookmark before) {}

  private final Relay relay;
  private final Sink sink;
  private final Line errors;
  private final Map<String, Prepared> prepared = new LinkedHashMap<>();
  private Bookmark bookmark;
  private FileOffset position = new FileOffset("none.0", 0);
  private boolean checksummed;
  private boolean begun;

  /// Of the transaction that is under way.
  private @Nullable HeldEvents held;

  private FileOffset start = position;
  private @Nullable String gtid;
  private long commitMicros;
  private boolean standalone;
  private String xid = "";

  BinlogReader(Relay relay, Bookmark from, Sink sink, Line errors) {
    this.relay = relay;
    this.bookmark = from;
    this.sink = sink;
    this.errors = errors;
  }

  void accept(byte[] bytes) {
    int type = bytes[4] & 0xff;
    // A rotation may come before the description that says whether there are checksums.
    boolean summed =
        type == BinlogEvent.ROTATE
            ? BinlogEvent.hasValidChecksum(bytes)
            : checksummed && type != BinlogEvent.FORMAT_DESCRIPTION;
    if (summed && !BinlogEvent.hasValidChecksum(bytes)) {
      throw errors.passing("an event after " + bookmark.place().text() + " has a wrong checksum");
    }
    var event = new BinlogEvent(bytes, bytes.length - (summed ? BinlogEvent.CHECKSUM_BYTES : 0));
    try {
      if (type == BinlogEvent.ROTATE) {
        Input in = event.body();
        long offset = in.unsigned(8);
        position = new FileOffset(in.text(in.remaining()), offset);
      } else if (event.end() != 0
          && type != BinlogEvent.HEARTBEAT
          && type != BinlogEvent.HEARTBEAT_V2) {
        position =
            new FileOffset(
                position.file(),
                held != null && event.end() < position.offset()
                    ? FileOffset.MAX_OFFSET
                    : event.end());
      }
      handle(event);
    } catch (IndexOutOfBoundsException | ArithmeticException | UncheckedIOException _) {
      throw errors.gap(
          "its binlog has an event of type %d that makes no sense, after %s"
              .formatted(type, bookmark.place().text()));
    }
  }

  @Override
  public void close() {
    prepared.values().forEach(each -> each.events().close());
    if (held != null) {
      held.close();
    }
  }

  private void handle(BinlogEvent event) {
    switch (event.type()) {
      case BinlogEvent.FORMAT_DESCRIPTION -> beginFile(event);
      case BinlogEvent.MARIADB_GTID, BinlogEvent.MYSQL_GTID, BinlogEvent.ANONYMOUS_GTID ->
          begin(event);
      case BinlogEvent.QUERY, BinlogEvent.COMPRESSED_QUERY -> query(event);
      case BinlogEvent.XID -> commit(event, held());
      case BinlogEvent.XA_PREPARE -> prepare(event);
      case BinlogEvent.TRANSACTION_PAYLOAD -> unpack(event.body());
      case BinlogEvent.TABLE_MAP, BinlogEvent.PARTIAL_UPDATE -> held().add(event);
      case BinlogEvent.INCIDENT ->
          throw errors.gap(
              "the server has noted that changes after "
                  + bookmark.place().text()
                  + " are missing from its binlog");
      default -> {
        if (event.rowsKind() != 0) {
          held().add(event);
        } else if (event.type() != BinlogEvent.ROTATE && !event.changesNothing()) {
          throw errors.gap(
              "its binlog has an event of the unknown type %d after %s, which may hold changes"
                  .formatted(event.type(), bookmark.place().text()));
        } else if (held == null && begun) {
          reach(bookmark.place());
        }
      }
    }
  }

  /// A transaction that a file ends inside was rolled back when its server recovered.
  private void beginFile(BinlogEvent event) {
    checksummed = event.bytes()[event.length() - BinlogEvent.CHECKSUM_BYTES - 1] == CRC32;
    var now =
        new Bookmark(
            bookmark.place(),
            event.serverId(),
            new FileOffset(position.file(), 0).number(),
            event.seconds());
    if (!begun && bookmark.isUndoneBy(now)) {
      throw errors.gap(
          "its binlog is not the one that has the checkpoint at "
              + bookmark.place().text()
              + ". The database was restored or has failed over, or its binlog was reset");
    }
    if (held != null) {
      held.close();
      held = null;
    }
    bookmark = now;
    begun = true;
    reach(bookmark.place());
  }

  private void begin(BinlogEvent event) {
    if (held != null) {
      throw errors.gap(
          "a transaction after " + bookmark.place().text() + " has no end in its binlog");
    }
    held = new HeldEvents();
    start = new FileOffset(position.file(), position.offset() - event.bytes().length);
    commitMicros = 0;
    Input in = event.body();
    if (event.type() == BinlogEvent.MARIADB_GTID) {
      long sequence = in.unsigned(8);
      gtid = in.unsigned(4) + "-" + event.serverId() + "-" + sequence;
      standalone = (in.unsignedByte() & STANDALONE_FLAG) != 0;
      return;
    }
    in.take(1);
    String named = new UUID(in.bigEndian(8), in.bigEndian(8)) + ":" + in.unsigned(8);
    gtid = event.type() == BinlogEvent.MYSQL_GTID ? named : null;
    in.take(17); // What may be applied beside it.
    commitMicros = in.unsigned(7) & ((1L << 55) - 1);
    standalone = true;
  }

  private void query(BinlogEvent event) {
    Query query = Query.of(event);
    HeldEvents events = held();
    if (query.text().equals("BEGIN") || query.after("XA START ") != null) {
      standalone = false;
    } else if (query.text().equals("COMMIT")) {
      commit(event, events);
    } else if (query.text().equals("ROLLBACK")) {
      end();
    } else if (query.after("SAVEPOINT ") instanceof String name) {
      events.savepoint(name.replaceAll("[`\"]", ""));
    } else if (query.after("ROLLBACK TO ") instanceof String name) {
      events.rollBackTo(name.replaceAll("[`\"]", ""));
    } else if (query.after("XA END ") instanceof String name) {
      xid = name;
    } else if (query.after("XA COMMIT ") instanceof String name) {
      try (HeldEvents rows = takePrepared(name)) {
        commit(event, rows);
      }
    } else if (query.after("XA ROLLBACK ") instanceof String name) {
      try (HeldEvents _ = takePrepared(name)) {
        end();
      }
    } else {
      events.add(event);
      // MySQL's CREATE TABLE … SELECT has its rows after it.
      standalone &= !query.text().endsWith("START TRANSACTION");
      if (standalone) {
        commit(event, events);
      }
    }
  }

  private void prepare(BinlogEvent event) {
    HeldEvents events = held();
    if (event.body().unsignedByte() != 0) {
      commit(event, events); // In one phase.
      return;
    }
    if (prepared.values().stream().mapToLong(each -> each.events().bytesInMemory()).sum()
        > MAX_PREPARED_BYTES) {
      events.spill();
    }
    prepared.put(xid, new Prepared(events, bookmark));
    held = new HeldEvents();
    end();
  }

  private @Nullable HeldEvents takePrepared(String name) {
    return prepared.remove(name) instanceof Prepared found ? found.events() : null;
  }

  /// MySQL's compressed transaction, whose events have no checksums.
  private void unpack(Input in) {
    for (int field = in.packed(); field != 0; field = in.packed()) {
      Input value = in.slice(in.packed());
      if (field == COMPRESSION_FIELD && value.packed() != ZSTD) {
        throw errors.gap(
            "a transaction after " + bookmark.place().text() + " is compressed in an unknown way");
      }
    }
    try (var events =
        new DataInputStream(
            new ZstdInputStream(
                new java.io.ByteArrayInputStream(in.bytes, in.at, in.remaining())))) {
      while (events.readNBytes(BinlogEvent.HEADER_BYTES) instanceof byte[] header
          && header.length > 0) {
        byte[] event = Arrays.copyOf(header, BinlogEvent.sizeIn(header));
        events.readFully(event, header.length, event.length - header.length);
        handle(new BinlogEvent(event, event.length));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void commit(BinlogEvent last, @Nullable HeldEvents events) {
    Place next = following();
    sink.commit(
        next instanceof MysqlGtids ? next.tick() / Relay.SLOTS : start.number(),
        commitMicros != 0 ? commitMicros : last.seconds() * 1_000_000,
        gtid,
        events);
    end(next);
  }

  private void end() {
    end(following());
  }

  private void end(Place next) {
    held().close();
    held = null;
    reach(next);
  }

  private Place following() {
    if (bookmark.place().after(gtid, position) instanceof Place next) {
      return next;
    }
    throw errors.gap(
        "the transaction %s does not follow from %s. GTIDs were turned off or used out of order, which gtid_strict_mode prevents"
            .formatted(requireNonNullElse(gtid, "with no GTID"), bookmark.place().text()));
  }

  /// While a transaction is prepared, a restart has to read it again.
  private void reach(Place place) {
    bookmark =
        new Bookmark(
            place instanceof FileOffset && position.covers(place) ? position : place,
            bookmark.serverId(),
            bookmark.fileNumber(),
            bookmark.fileSeconds());
    Bookmark restart = prepared.isEmpty() ? bookmark : prepared.values().iterator().next().before();
    boolean known =
        !(restart.place() instanceof FileOffset file) || file.offset() < FileOffset.MAX_OFFSET;
    relay.reach(bookmark.place().tick(), known ? restart.text() : null);
  }

  private HeldEvents held() {
    if (held == null) {
      throw errors.gap(
          "its binlog has a change outside any transaction, after " + bookmark.place().text());
    }
    return held;
  }
}
