package dev.tailrace.source.postgres;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.FrameReader;
import dev.tailrace.postgres.Frames;
import dev.tailrace.postgres.ServerError;
import dev.tailrace.postgres.WireConnection;
import dev.tailrace.source.TableReader;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;

/// Runs scripts whose rows are wanted as slices of the bytes that the server sent. It is for one
/// virtual thread, and is of no more use after an error.
final class QueryConnection implements AutoCloseable {
  private static final byte DATA_ROW = 'D';
  private static final byte READY = 'Z';

  /// About what a row's objects take, with its change, apart from its cells.
  private static final int ROW_BYTES = 112;

  private final WireConnection wire;
  private final FrameReader replies;

  /// How many scripts have not been answered in full.
  private int open = 1;

  QueryConnection(Database database) {
    this.wire =
        new WireConnection(database, Map.of("row_security", "off", "cursor_tuple_fraction", "0"));
    this.replies = wire.takeOver();
  }

  boolean hasUncheckedText() {
    return wire.hasUncheckedText();
  }

  void send(byte[] script) {
    open++;
    wire.sendQuery(script);
  }

  boolean isIdle() {
    return open == 0;
  }

  /// Waits for the next part of the replies, which may hold no row.
  ///
  /// @param width of a row, whose columns beyond those that were selected are unavailable
  TableReader.Rows read(int width, Function<ServerError, Failure> explain) {
    Frames frames = replies.read(Duration.ZERO).await().indefinitely();
    var rows = new ArrayList<Row>();
    ByteBuffer in = frames.open();
    for (int at = 0; at < in.limit(); at += Frames.sizeAt(in, at)) {
      in.position(at + Frames.HEADER_BYTES);
      switch (in.get(at)) {
        case DATA_ROW -> rows.add(new Row(frames.bytes(), cells(in, width), frames.cutFrom()));
        case READY -> open--;
        case ServerError.TYPE -> throw explain.apply(ServerError.read(in));
        default -> {}
      }
    }
    return new TableReader.Rows(
        rows, frames.bytes().length + rows.size() * (ROW_BYTES + 2L * Integer.BYTES * width));
  }

  @Override
  public void close() {
    wire.close();
  }

  /// A message that was cut short ends early.
  private static int[] cells(ByteBuffer in, int width) {
    int[] cells = new int[2 * width];
    int at = 0;
    for (int end = 2 * in.getShort(); at < end && in.remaining() >= Integer.BYTES; at += 2) {
      int length = in.getInt();
      if (length > in.remaining()) {
        break;
      }
      cells[at] = length < 0 ? Row.NULL : in.position();
      cells[at + 1] = in.position(in.position() + Math.max(0, length)).position();
    }
    Arrays.fill(cells, at, cells.length, Row.UNAVAILABLE);
    return cells;
  }
}
