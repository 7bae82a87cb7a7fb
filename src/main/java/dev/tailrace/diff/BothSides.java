package dev.tailrace.diff;

import dev.tailrace.change.Failure;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.stream.Stream;

/// Does one piece of work for each side: at the same time, unless they share a connection.
final class BothSides {
  private BothSides() {}

  /// The first failure interrupts the other side, and is thrown once that has ended.
  static void run(Pairing pairing, Consumer<Version> work) {
    if (sharesConnection(pairing)) {
      Stream.of(Version.values()).forEach(work);
      return;
    }
    try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
      var ends = new ExecutorCompletionService<Version>(threads);
      for (Version version : Version.values()) {
        var _ = ends.submit(() -> work.accept(version), version);
      }
      try {
        ends.take().get();
        ends.take().get();
      } finally {
        threads.shutdownNow();
      }
    } catch (ExecutionException e) {
      switch (e.getCause()) {
        case RuntimeException cause -> throw cause;
        case Error cause -> throw cause;
        case null, default -> throw new IllegalStateException(e);
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw Failure.passing("The diff was cancelled.");
    }
  }

  /// A file's texts are read as values on a connection of their own.
  static boolean sharesConnection(Pairing pairing) {
    return pairing.old() instanceof TableInput old
        && pairing.now() instanceof TableInput now
        && old.tables().equals(now.tables());
  }
}
