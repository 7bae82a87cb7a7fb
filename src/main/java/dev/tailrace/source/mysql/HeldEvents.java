package dev.tailrace.source.mysql;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/// A transaction's events, until its end shows whether they count: a binlog also has rows that a
/// later `ROLLBACK` undoes. Beyond a few megabytes they wait in a temporary file that has no name.
final class HeldEvents implements AutoCloseable {
  private static final int MEMORY_BYTES = 4 << 20;
  private static final int BUFFER_BYTES = 1 << 16;

  private final List<BinlogEvent> newest = new ArrayList<>();
  private final Map<String, Integer> savepoints = new HashMap<>();
  private final BitSet undone = new BitSet(0);
  private @Nullable FileChannel file;
  private int count;
  private long bytes;

  void add(BinlogEvent event) {
    newest.add(event);
    count++;
    bytes += event.length() + BinlogEvent.HEADER_BYTES;
    if (bytes > MEMORY_BYTES) {
      spill();
    }
  }

  void savepoint(String name) {
    savepoints.put(name, count);
  }

  /// A savepoint from before the first change is not in the log.
  void rollBackTo(String name) {
    undone.set(savepoints.getOrDefault(name, 0), count);
  }

  long bytesInMemory() {
    return bytes;
  }

  void spill() {
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("tailrace-", null),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      var out =
          new DataOutputStream(
              new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
      for (BinlogEvent event : newest) {
        out.writeInt(event.length());
        out.write(event.bytes(), 0, event.length());
      }
      out.flush();
      newest.clear();
      bytes = 0;
    } catch (IOException e) {
      throw explain(e);
    }
  }

  void forEach(Consumer<BinlogEvent> action) {
    try {
      var in =
          file == null
              ? null
              : new DataInputStream(
                  new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER_BYTES));
      int spilled = count - newest.size();
      for (int at = 0; at < count; at++) {
        BinlogEvent event;
        if (at < spilled) {
          byte[] read = new byte[requireNonNull(in).readInt()];
          in.readFully(read);
          event = new BinlogEvent(read, read.length);
        } else {
          event = newest.get(at - spilled);
        }
        if (!undone.get(at)) {
          action.accept(event);
        }
      }
    } catch (IOException e) {
      throw explain(e);
    }
  }

  @Override
  public void close() {
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw explain(e);
    }
  }

  private static Failure explain(IOException error) {
    return Failure.passing(
        "Cannot keep a large transaction in a temporary file: "
            + Failure.causeOf(error)
            + ".\nMake room in "
            + System.getProperty("java.io.tmpdir")
            + ".");
  }
}
