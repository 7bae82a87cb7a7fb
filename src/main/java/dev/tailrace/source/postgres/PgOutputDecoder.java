package dev.tailrace.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Change;
import dev.tailrace.change.ChangeBatch;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Column;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Operation;
import dev.tailrace.change.Position;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.change.Transaction;
import dev.tailrace.postgres.Frames;
import dev.tailrace.postgres.PostgresErrors;
import dev.tailrace.postgres.ServerError;
import jakarta.ws.rs.DELETE;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/// Turns [pgoutput's
/// messages](https://www.postgresql.org/docs/18/protocol-logicalrep-message-formats.html) into
/// changes. Version 1 of that protocol sends a transaction only once it has committed, whole and in
/// commit order. One decoder serves one connection, a read at a time.
final class PgOutputDecoder {

  static final Instant EPOCH = Instant.parse("2000-01-01T00:00:00Z");
  private static final long EPOCH_MICROS = EPOCH.toEpochMilli() * 1000;

  /// A transaction that is sent within this time of its commit is not part of a backlog.
  private static final long LIVE_MICROS = 100_000;

  /// About what a change's objects take, apart from the bytes that they point into.
  private static final int CHANGE_BYTES = 112;

  private static final byte COPY_BOTH_RESPONSE = 'W';
  private static final byte COPY_DATA = 'd';
  private static final byte COMMAND_COMPLETE = 'C';
  private static final byte READY = 'Z';
  private static final byte NOTICE_RESPONSE = 'N';
  private static final byte PARAMETER_STATUS = 'S';

  private static final byte KEEPALIVE = 'k';
  private static final byte LOG_DATA = 'w';

  /// Two log positions and the time of sending.
  private static final int LOG_DATA_HEADER_BYTES = 24;

  private static final byte BEGIN = 'B';
  private static final byte COMMIT = 'C';
  private static final byte MESSAGE = 'M';
  private static final byte ORIGIN = 'O';
  private static final byte RELATION = 'R';
  private static final byte TYPE = 'Y';
  private static final byte INSERT = 'I';
  private static final byte UPDATE = 'U';
  private static final byte DELETE = 'D';
  private static final byte TRUNCATE = 'T';

  private static final byte OLD_ROW = 'O';
  private static final byte NEW_ROW = 'N';

  private interface FrameAction {
    void accept(byte type, ByteBuffer body);
  }

  private final PostgresErrors errors;
  private final int epoch;
  private final boolean uncheckedText;
  private boolean streaming;
  private @Nullable TableSchema lastMessages;
  private int cutFrom;
  private final Map<Long, LoggedTable> tables = new HashMap<>();
  private @Nullable LoggedTable lastTable;
  private @Nullable Relation lastDescribed;
  private @Nullable Transaction transaction;
  private long commit;
  private long ordinal;
  private long latestCommitMicros;
  private boolean live;

  private List<Change> changes = new ArrayList<>();
  private byte[] bytes = new byte[0];
  private long objectBytes;

  /// @param uncheckedText whether a value may not be UTF-8
  PgOutputDecoder(Checkpoint start, boolean uncheckedText, PostgresErrors errors) {
    this.uncheckedText = uncheckedText;
    this.errors = errors;
    this.epoch = start.position().epoch();
    this.commit = start.position().commit();
    this.latestCommitMicros = start.latestCommitMicros();
  }

  /// The tables that these frames describe, whose schemas [#decode] needs.
  static Set<Relation> relationsIn(Frames frames) {
    var relations = new HashSet<Relation>();
    eachFrame(
        frames,
        (type, in) -> {
          int kind = in.position() + 1 + LOG_DATA_HEADER_BYTES;
          if (type == COPY_DATA && in.get() == LOG_DATA && in.get(kind) == RELATION) {
            relations.add(Relation.read(in.position(kind + 1)));
          }
        });
    return relations;
  }

  ChangeBatch decode(Frames frames, Map<Relation, SchemaLookup.Description> schemas) {
    changes = new ArrayList<>();
    objectBytes = 0;
    bytes = frames.bytes();
    cutFrom = frames.cutFrom();
    eachFrame(frames, (type, in) -> frame(type, in, schemas));
    var end = new Checkpoint(new Position(epoch, commit, ordinal), latestCommitMicros);
    return new ChangeBatch(changes, end, bytes.length + objectBytes, live);
  }

  /// The buffer ends where the frame does, so no wrong length can reach into the next one.
  private static void eachFrame(Frames frames, FrameAction action) {
    ByteBuffer in = frames.open();
    try {
      for (int at = 0; at < frames.length(); at = in.limit()) {
        in.limit(frames.length()).limit(at + Frames.sizeAt(in, at));
        action.accept(in.get(at), in.position(at + Frames.HEADER_BYTES));
      }
    } catch (BufferUnderflowException | IndexOutOfBoundsException | IllegalArgumentException _) {
      throw malformed("a message that ends too soon");
    }
  }

  static Failure malformed(String what) {
    return Failure.passing(
        "pgoutput sent "
            + what
            + ".\nThe log is read again. If this stays, check what lies between Tailrace and the server.");
  }

  private Transaction open() {
    if (transaction == null) {
      throw malformed("a change outside any transaction");
    }
    return transaction;
  }

  private void frame(byte type, ByteBuffer in, Map<Relation, SchemaLookup.Description> schemas) {
    switch (type) {
      case COPY_DATA -> {
        switch (in.get()) {
          case KEEPALIVE -> advanceWhileIdle(in.getLong());
          case LOG_DATA -> message(in.position(in.position() + LOG_DATA_HEADER_BYTES), schemas);
          default -> throw malformed("neither log data nor a keepalive");
        }
      }
      case COPY_BOTH_RESPONSE -> streaming = true;
      case NOTICE_RESPONSE, PARAMETER_STATUS -> {}
      case ServerError.TYPE -> {
        var error = ServerError.read(in);
        throw errors.explain(error.state(), error.message());
      }
      default -> {
        if (streaming || (type != COMMAND_COMPLETE && type != READY)) {
          throw errors.passing("the server ended replication");
        }
      }
    }
  }

  private void message(ByteBuffer in, Map<Relation, SchemaLookup.Description> schemas) {
    byte type = in.get();
    switch (type) {
      case INSERT, UPDATE, DELETE -> rowChange(type, in);
      case BEGIN -> begin(in);
      case COMMIT -> commit(in);
      case RELATION -> describe(Relation.read(in), schemas);
      case TRUNCATE -> truncate(in);
      case MESSAGE -> logicalMessage(in);
      case TYPE, ORIGIN -> {}
      default -> throw errors.passing("pgoutput sent a message of unknown type " + type);
    }
  }

  private void begin(ByteBuffer in) {
    long sent = in.getLong(in.position() - 1 - Long.BYTES);
    commit = in.getLong();
    ordinal = 0;
    long committed = in.getLong();
    live = sent - committed < LIVE_MICROS;
    transaction =
        new Transaction(
            epoch, commit, Integer.toUnsignedLong(in.getInt()), committed + EPOCH_MICROS);
    latestCommitMicros = Math.max(latestCommitMicros, transaction.commitMicros());
  }

  /// Moves to the end of the commit record, where the next commit can start at the earliest.
  private void commit(ByteBuffer in) {
    commit = in.getLong(in.position() + 1 + Long.BYTES);
    ordinal = 0;
    transaction = null;
  }

  /// Every transaction that committed before a keepalive's position has been sent.
  private void advanceWhileIdle(long sentUpTo) {
    if (transaction == null) {
      commit = Math.max(commit, sentUpTo);
    }
  }

  private void describe(Relation relation, Map<Relation, SchemaLookup.Description> schemas) {
    tables.put(
        relation.id(),
        new LoggedTable(
            relation, requireNonNull(schemas.get(relation)), tables.get(relation.id())));
    lastDescribed = relation;
    lastTable = null;
  }

  private void rowChange(byte type, ByteBuffer in) {
    LoggedTable table = table(in);
    // A partition is described just before its first change, which bears the number of its root.
    if (lastDescribed != null) {
      if (lastDescribed.id() != table.schema.id()) {
        table.notePartition(lastDescribed);
      }
      lastDescribed = null;
    }
    byte marker = in.get();
    var operation =
        type == INSERT ? Operation.INSERT : type == UPDATE ? Operation.UPDATE : Operation.DELETE;
    if (cutFrom > 0) {
      add(operation, table, null, new Row(bytes, table.readStart(in), cutFrom));
      return;
    }
    int[] before = marker == NEW_ROW ? null : table.readOld(in, marker == OLD_ROW);
    int[] after = null;
    if (type != DELETE) {
      after = table.readNew(before == null ? in : in.position(in.position() + 1), before);
      if (type == UPDATE && before == null) {
        before = table.keyOf(after);
      }
    }
    add(operation, table, row(before), row(after));
  }

  /// A message that is not transactional is left out: its transaction may have been rolled back.
  private void logicalMessage(ByteBuffer in) {
    if (in.get() == 0) {
      return;
    }
    in.getLong(); // Its own position.
    TableName name = TableName.ofMessages(Frames.readString(in));
    if (lastMessages == null || !lastMessages.name().equals(name)) {
      lastMessages =
          new TableSchema(
              -1, name, List.of(new Column("content", "text", PostgresCodecs.TEXT)), List.of());
    }
    int length = cutFrom > 0 ? in.remaining() : in.getInt();
    if (length != in.remaining()) {
      throw malformed("a message whose length is wrong");
    }
    objectBytes += CHANGE_BYTES;
    changes.add(
        new Change(
            Operation.INSERT,
            lastMessages,
            open(),
            ++ordinal,
            null,
            new Row(bytes, new int[] {in.position(), in.position() + length}, cutFrom)));
  }

  private void truncate(ByteBuffer in) {
    int count = in.getInt();
    in.get(); // CASCADE and RESTART IDENTITY: the tables that a cascade reached are listed too.
    for (int i = 0; i < count; i++) {
      add(Operation.TRUNCATE, table(in), null, null);
    }
    lastDescribed = null;
  }

  private LoggedTable table(ByteBuffer in) {
    long id = Integer.toUnsignedLong(in.getInt());
    if (lastTable == null || lastTable.schema.id() != id) {
      lastTable = tables.get(id);
      if (lastTable == null) {
        throw errors.passing("pgoutput sent a change to table " + id + " without describing it");
      }
    }
    return lastTable;
  }

  private @Nullable Row row(int @Nullable [] cells) {
    if (cells == null) {
      return null;
    }
    objectBytes += (long) Integer.BYTES * cells.length;
    return uncheckedText ? new Row(bytes, cells).withoutInvalidText() : new Row(bytes, cells);
  }

  private void add(
      Operation operation, LoggedTable table, @Nullable Row before, @Nullable Row after) {
    objectBytes += CHANGE_BYTES;
    Transaction open = open();
    changes.add(
        new Change(operation, table.description.schemaIn(open), open, ++ordinal, before, after));
  }
}
