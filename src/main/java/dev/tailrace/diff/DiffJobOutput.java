package dev.tailrace.diff;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.change.Failure;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;

/// What a job keeps of its result, on its way to the home database.
final class DiffJobOutput implements Appendable {
  private static final int MAX_MEGABYTES = 8;
  private static final int PIECE_BYTES = 256 * 1024;

  private final DiffJobStore store;
  private final long job;
  private final ByteArrayOutputStream piece = new ByteArrayOutputStream();
  private int pieces;
  private long size;

  DiffJobOutput(DiffJobStore store, long job) {
    this.store = store;
    this.job = job;
  }

  /// Whether something did not fit. Nothing after that is kept.
  boolean isTruncated() {
    return size > (long) MAX_MEGABYTES << 20;
  }

  void addLine(byte[] text) {
    byte[] line = Arrays.copyOf(text, text.length + 1);
    line[text.length] = '\n';
    add(line);
  }

  /// Keeps all of the bytes, or none.
  private void add(byte[] bytes) {
    size += bytes.length;
    if (!isTruncated()) {
      piece.writeBytes(bytes);
      if (piece.size() >= PIECE_BYTES) {
        flush();
      }
    }
  }

  void flush() {
    store.addPiece(job, pieces++, piece.toByteArray());
    piece.reset();
  }

  /// Adds to a script, of which a part would be of no use.
  @Override
  public Appendable append(CharSequence text) {
    add(text.toString().getBytes(UTF_8));
    if (isTruncated()) {
      throw Failure.invalid(
          "The script is longer than the %d MB that a job keeps.\nNarrow it with where, apply it, or print it with tailrace diff."
              .formatted(MAX_MEGABYTES));
    }
    return this;
  }

  @Override
  public Appendable append(CharSequence text, int start, int end) {
    return append(text.subSequence(start, end));
  }

  @Override
  public Appendable append(char character) {
    return append(String.valueOf(character));
  }
}
