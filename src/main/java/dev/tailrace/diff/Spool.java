package dev.tailrace.diff;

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
import java.util.Iterator;
import java.util.stream.LongStream;

/// Records in a temporary file that only this user can read, and that goes with the process. All
/// are added before any is read, by one reader at a time.
final class Spool implements Iterable<byte[]>, AutoCloseable {
  private static final int BUFFER_BYTES = 32 * 1024;

  private interface Access<T> {
    T run() throws IOException;
  }

  private final FileChannel file =
      onDisk(() ->
          FileChannel.open(
              Files.createTempFile("tailrace-diff", null),
              StandardOpenOption.READ,
              StandardOpenOption.WRITE,
              StandardOpenOption.DELETE_ON_CLOSE));
  private final DataOutputStream out =
      new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(file), BUFFER_BYTES));
  private long records;

  void add(byte[] record) {
    onDisk(() -> {
      out.writeInt(record.length);
      out.write(record);
      return records++;
    });
  }

  @Override
  public Iterator<byte[]> iterator() {
    DataInputStream in =
        onDisk(() -> {
          out.flush();
          return new DataInputStream(
              new BufferedInputStream(Channels.newInputStream(file.position(0)), BUFFER_BYTES));
        });
    return LongStream.range(0, records)
        .mapToObj(_ ->
            onDisk(() -> {
              byte[] record = new byte[in.readInt()];
              in.readFully(record);
              return record;
            }))
        .iterator();
  }

  @Override
  public void close() {
    onDisk(() -> {
      file.close();
      return file;
    });
  }

  private static <T> T onDisk(Access<T> access) {
    try {
      return access.run();
    } catch (IOException e) {
      throw Failure.passing(
          "Cannot use a temporary file in %s: %s.\nMake room there, or set -Djava.io.tmpdir."
              .formatted(System.getProperty("java.io.tmpdir"), Failure.causeOf(e)));
    }
  }
}
