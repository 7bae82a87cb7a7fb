package dev.tailrace.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Lz4;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableName;
import dev.tailrace.event.EncodedEvent;
import dev.tailrace.event.EncodedEvent.Attribute;
import dev.tailrace.event.EventBatch;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.jspecify.annotations.Nullable;

/// Events as the home database stores them: ready to send, so that it holds nothing which the
/// group's options leave out. A stored chunk has to open in every later release.
///
/// ```
/// chunk = version:byte  events:int  tables:int (schema:text table:text)*  lz4-frame(event*)
/// event = flags:byte  table:int  [key:bytes]  contentType:text  attributes:short (name:text value:bytes)*  body:bytes  [place]
/// place = epoch:int  commit:long  ordinal:long  commitMicros:long      since version 2
/// ```
///
/// `bytes` has an int for its length in front, and `text` is UTF-8 in `bytes`.
final class Chunk implements EventBatch {

  private static final int VERSION = 2;
  private static final int HAS_KEY = 1;
  private static final int BARRIER = 2;
  private static final int ENDS_KEY = 4;
  private static final int HAS_PLACE = 8;
  private static final int RUN_BYTES = 64 * 1024;

  static {
    Lz4.useNativeCode();
  }

  private final byte[] bytes;
  private final int events;
  private final List<TableName> tables = new ArrayList<>();
  private final int frameStart;

  Chunk(byte[] bytes) {
    this.bytes = bytes;
    try (var in = new DataInputStream(new ByteArrayInputStream(bytes))) {
      if (in.readByte() > VERSION) {
        throw Failure.refused("The backlog was written by a newer release.\nRun that release.");
      }
      events = in.readInt();
      for (int count = in.readInt(); count > 0; count--) {
        tables.add(new TableName(readText(in), readText(in)));
      }
      frameStart = bytes.length - in.available();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// @param source hands each event to its argument
  static Chunk of(Consumer<Consumer<EncodedEvent>> source) {
    var frame = new ByteArrayOutputStream();
    var tables = new LinkedHashMap<TableName, Integer>();
    var count = new AtomicInteger();
    try {
      try (var out =
          new DataOutputStream(
              new BufferedOutputStream(
                  new LZ4FrameOutputStream(frame, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB)))) {
        source.accept(event -> {
          write(event, tables.computeIfAbsent(event.table(), _ -> tables.size()), out);
          count.incrementAndGet();
        });
      }
      var whole = new ByteArrayOutputStream(frame.size() + 256);
      var out = new DataOutputStream(whole);
      out.writeByte(VERSION);
      out.writeInt(count.get());
      out.writeInt(tables.size());
      for (TableName table : tables.keySet()) {
        write(table.schema().getBytes(UTF_8), out);
        write(table.table().getBytes(UTF_8), out);
      }
      frame.writeTo(whole);
      return new Chunk(whole.toByteArray());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  byte[] bytes() {
    return bytes;
  }

  int events() {
    return events;
  }

  @Override
  public Set<TableName> tables() {
    return Set.copyOf(tables);
  }

  @Override
  public boolean urgent() {
    return false;
  }

  @Override
  public Iterator<List<EncodedEvent>> runs() {
    return new Iterator<>() {
      private @Nullable DataInputStream in;
      private int left = events;

      @Override
      public boolean hasNext() {
        return left > 0;
      }

      @Override
      public List<EncodedEvent> next() {
        try {
          if (in == null) {
            var frame = new ByteArrayInputStream(bytes, frameStart, bytes.length - frameStart);
            in = new DataInputStream(new BufferedInputStream(new LZ4FrameInputStream(frame)));
          }
          var run = new ArrayList<EncodedEvent>();
          for (long size = 0; size < RUN_BYTES && left > 0; left--) {
            run.add(read(in));
            size += run.getLast().body().length;
          }
          return run;
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    };
  }

  private static void write(EncodedEvent event, int table, DataOutputStream out) {
    try {
      byte[] key = event.key();
      out.writeByte(
          (key == null ? 0 : HAS_KEY)
              | (event.barrier() ? BARRIER : 0)
              | (event.endsKey() ? ENDS_KEY : 0)
              | (event.place() == null ? 0 : HAS_PLACE));
      out.writeInt(table);
      if (key != null) {
        write(key, out);
      }
      write(event.contentType().getBytes(UTF_8), out);
      out.writeShort(event.attributes().size());
      for (Attribute attribute : event.attributes()) {
        write(attribute.name().getBytes(UTF_8), out);
        write(attribute.value(), out);
      }
      write(event.body(), out);
      if (event.place() instanceof Checkpoint(Position at, long micros)) {
        out.writeInt(at.epoch());
        out.writeLong(at.commit());
        out.writeLong(at.ordinal());
        out.writeLong(micros);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void write(byte[] value, DataOutputStream out) throws IOException {
    out.writeInt(value.length);
    out.write(value);
  }

  private EncodedEvent read(DataInputStream in) throws IOException {
    int flags = in.readByte();
    TableName table = tables.get(in.readInt());
    byte[] key = (flags & HAS_KEY) == 0 ? null : readBytes(in);
    String contentType = readText(in);
    var attributes = new ArrayList<Attribute>();
    for (int count = in.readShort(); count > 0; count--) {
      attributes.add(new Attribute(readText(in), readBytes(in)));
    }
    return new EncodedEvent(
        table,
        key,
        (flags & BARRIER) != 0,
        (flags & ENDS_KEY) != 0,
        attributes,
        contentType,
        readBytes(in),
        (flags & HAS_PLACE) == 0
            ? null
            : new Checkpoint(
                new Position(in.readInt(), in.readLong(), in.readLong()), in.readLong()));
  }

  private static String readText(DataInputStream in) throws IOException {
    return new String(readBytes(in), UTF_8);
  }

  private static byte[] readBytes(DataInputStream in) throws IOException {
    byte[] value = new byte[in.readInt()];
    in.readFully(value);
    return value;
  }
}
