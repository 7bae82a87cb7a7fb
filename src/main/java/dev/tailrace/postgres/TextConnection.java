package dev.tailrace.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Failure;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// Runs scripts in the [simple
/// protocol](https://www.postgresql.org/docs/18/protocol-flow.html#PROTOCOL-FLOW-SIMPLE-QUERY).
/// Unlike Vert.x's client it gives every type as its text, streams rows, and speaks COPY. It is for
/// one virtual thread, but any may close it.
public final class TextConnection implements AutoCloseable {
  private static final byte ROW_DESCRIPTION = 'T';
  private static final byte DATA_ROW = 'D';
  private static final byte COMMAND_COMPLETE = 'C';
  private static final byte NOTICE = 'N';
  private static final byte READY = 'Z';
  private static final byte COPY_IN = 'G';
  private static final byte COPY_OUT = 'H';
  private static final byte COPY_DATA = 'd';
  private static final byte COPY_DONE = 'c';
  private static final byte COPY_FAIL = 'f';
  private static final byte IDLE = 'I';
  private static final byte FAILED = 'E';
  private static final long TEXT_OID = 25;

  /// Without it, a statement runs to its end after its client has gone. Windows does not have it.
  public static final String WATCH_CLIENT =
      "DO $$BEGIN SET client_connection_check_interval = 500; EXCEPTION WHEN OTHERS THEN NULL; END$$";

  private final WireConnection wire;
  private final FrameReader frames;
  private final PostgresErrors errors;
  private final Instant opened = Instant.now();
  private byte status = IDLE;
  private @Nullable ServerError refusal;
  private boolean feeding;

  private TextConnection(WireConnection wire, PostgresErrors errors) {
    this.wire = wire;
    this.errors = errors;
    this.frames = wire.takeOver();
    try {
      await(Replies.NONE);
      watchClient();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /// With the settings under which a value has the same text as in the log.
  public static TextConnection open(Database database) {
    return new TextConnection(
        new WireConnection(database, Map.of("synchronous_commit", "on")), database.errors());
  }

  /// With the role's own settings.
  public static TextConnection openAsRole(Database database) {
    return new TextConnection(new WireConnection(database), database.errors());
  }

  /// Has the server end a statement once this connection is closed. `DISCARD ALL` undoes it.
  public void watchClient() {
    run(WATCH_CLIENT);
  }

  public void run(String script) {
    run(script, Replies.NONE);
  }

  /// Throws a [SqlError] for a statement that is refused, and a [Failure] if the connection ends.
  public void run(String script, Replies replies) {
    if (script.indexOf(0) >= 0) {
      throw Failure.invalid("A statement cannot hold the character U+0000.");
    }
    wire.sendQuery(script.getBytes(UTF_8));
    await(replies);
  }

  /// The rows of all the script's statements.
  public List<List<@Nullable String>> rows(String script) {
    var rows = new ArrayList<List<@Nullable String>>();
    run(
        script,
        new Replies() {
          @Override
          public void row(List<@Nullable String> values) {
            rows.add(values);
          }
        });
    return rows;
  }

  /// Runs a script that has one `COPY … FROM STDIN`. All that `source` gives is sent without
  /// waiting, so it bounds that itself.
  ///
  /// @param source hands each piece, which nobody changes afterwards, to its argument
  public void copy(String script, Consumer<Consumer<ByteBuffer>> source) {
    wire.sendQuery(script.getBytes(UTF_8));
    try {
      source.accept(piece -> wire.send(COPY_DATA, Unpooled.wrappedBuffer(piece)));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
    wire.send(COPY_DONE, Unpooled.EMPTY_BUFFER);
    feeding = true;
    try {
      await(Replies.NONE);
    } finally {
      feeding = false;
    }
  }

  public boolean inTransaction() {
    return status != IDLE;
  }

  /// Whether its transaction can only be rolled back.
  public boolean hasFailed() {
    return status == FAILED;
  }

  /// Whether it should make way for a new one. See [Database#CONNECTION_LIFETIME].
  public boolean isOld() {
    return opened.plus(Database.CONNECTION_LIFETIME).isBefore(Instant.now());
  }

  @Override
  public void close() {
    wire.close();
  }

  private void await(Replies replies) {
    refusal = null;
    try {
      boolean ready = false;
      while (!ready) {
        ready = take(frames.read(Duration.ZERO).await().indefinitely(), replies);
      }
    } catch (RuntimeException e) {
      // What is unread would be taken for the next script's reply.
      close();
      status = IDLE;
      throw refusal instanceof ServerError last ? errors.passing(last.message()) : e;
    }
    if (refusal instanceof ServerError error) {
      throw new SqlError(error);
    }
  }

  private boolean take(Frames read, Replies replies) {
    if (read.cutFrom() > 0) {
      throw Failure.invalid(
          "A row takes %d MB, and may take only a tenth of the heap.\nSelect less, or raise -Xmx in TAILRACE_JAVA_OPTS."
              .formatted((read.cutFrom() >> 20) + 1));
    }
    boolean ready = false;
    ByteBuffer in = read.open();
    for (int at = 0; at < in.limit(); at += Frames.sizeAt(in, at)) {
      in.position(at + Frames.HEADER_BYTES);
      switch (in.get(at)) {
        case DATA_ROW -> replies.row(values(in));
        case ROW_DESCRIPTION -> replies.columns(fields(in));
        case COMMAND_COMPLETE -> replies.done(Frames.readString(in));
        case NOTICE -> replies.notice(ServerError.read(in).message());
        case ServerError.TYPE -> refusal = ServerError.read(in);
        case COPY_OUT -> replies.columns(List.of(new Replies.Field("copy", TEXT_OID)));
        case COPY_DATA ->
            replies.row(
                Arrays.asList(
                    text(in, Frames.sizeAt(in, at) - Frames.HEADER_BYTES)
                        .replaceFirst("\n\\z", "")));
        case COPY_IN -> {
          if (!feeding) {
            wire.send(
                COPY_FAIL,
                Unpooled.copiedBuffer("this client sends no data, so use psql\0", UTF_8));
          }
        }
        case READY -> {
          status = in.get();
          ready = true;
        }
        default -> {}
      }
    }
    return ready;
  }

  private static List<Replies.Field> fields(ByteBuffer in) {
    var fields = new ArrayList<Replies.Field>();
    for (int count = in.getShort(); count > 0; count--) {
      String name = Frames.readString(in);
      // Around the type are its table and column, and its size, modifier and format.
      fields.add(new Replies.Field(name, Integer.toUnsignedLong(in.getInt(in.position() + 6))));
      in.position(in.position() + 18);
    }
    return fields;
  }

  private static List<@Nullable String> values(ByteBuffer in) {
    var values = new ArrayList<@Nullable String>();
    for (int count = in.getShort(); count > 0; count--) {
      int length = in.getInt();
      values.add(length < 0 ? null : text(in, length));
    }
    return values;
  }

  @SuppressWarnings("ByteBufferBackingArray")
  private static String text(ByteBuffer in, int length) {
    var text = new String(in.array(), in.position(), length, UTF_8);
    in.position(in.position() + length);
    return text;
  }
}
