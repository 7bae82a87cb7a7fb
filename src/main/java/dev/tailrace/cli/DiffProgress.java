package dev.tailrace.cli;

import dev.tailrace.change.Signal;
import java.io.IOException;
import java.time.Duration;
import java.util.function.LongConsumer;
import org.jline.terminal.spi.SystemStream;
import org.jline.terminal.spi.TerminalProvider;

/// One line that shows that a long diff is alive, if the standard error is a terminal.
final class DiffProgress implements LongConsumer, AutoCloseable {
  private static final Duration QUIET = Duration.ofSeconds(2);
  private static final Duration PAUSE = Duration.ofMillis(500);
  private static final String ERASE_LINE = "\r\u001b[K";

  private final Signal stopped = new Signal();
  private final Thread painter;
  private final long start = System.nanoTime();
  private volatile long rows;

  DiffProgress() {
    painter = Thread.ofPlatform().daemon().name("progress").start(this::paint);
  }

  @Override
  public void accept(long rowsRead) {
    rows = rowsRead;
  }

  /// Makes way for results, if they go to the terminal too.
  void yieldToOutput() {
    if (painter.isAlive() && isTerminal(SystemStream.Output)) {
      stop();
    }
  }

  void stop() {
    stopped.raise();
    Signal.join(painter);
  }

  @Override
  public void close() {
    stop();
  }

  private void paint() {
    if (stopped.await(QUIET) || !isTerminal(SystemStream.Error)) {
      return;
    }
    do {
      System.err.printf(
          "%sComparing: %d s%s",
          ERASE_LINE,
          Duration.ofNanos(System.nanoTime() - start).toSeconds(),
          rows == 0 ? "" : ", %,d rows read".formatted(rows));
    } while (!stopped.await(PAUSE));
    System.err.print(ERASE_LINE);
  }

  private static boolean isTerminal(SystemStream stream) {
    try {
      return TerminalProvider.load("ffm").isSystemStream(stream);
    } catch (IOException _) {
      return false;
    }
  }
}
