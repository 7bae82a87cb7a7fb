package dev.tailrace.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tailrace.diff.Diff;
import dev.tailrace.diff.DiffOptions;
import dev.tailrace.diff.Side;
import dev.tailrace.source.DatabaseUrls;
import dev.tailrace.testing.Machine;
import dev.tailrace.testing.PostgresServer;
import dev.tailrace.testing.TailraceProcess;
import dev.tailrace.testing.TestDatabase;
import io.vertx.mutiny.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/// Diff beside the usual ways: in one database, across two servers, and across a slow link.
/// Tailrace reaches both servers over that link, and a copy only one.
///
/// @param places among `one`, `loopback` and `link`
record Diffs(PostgresServer postgres, int rounds, List<String> places) {
  private static final DiffOptions PLAIN =
      new DiffOptions(List.of(), List.of(), null, BigDecimal.ZERO);

  /// @param megabytes the command's peak RSS, or 0
  private record Result(long differences, double megabytes) {}

  private record Way(String place, String name, Supplier<Result> run) {
    static Way counting(String place, String name, LongSupplier run) {
      return new Way(place, name, () -> new Result(run.getAsLong(), 0));
    }
  }

  void measure(int rows, List<Integer> percents) {
    Vertx vertx = Vertx.vertx();
    try (var other = new PostgresServer("shared_buffers = 1GB");
        var link = new SlowLink()) {
      var tables = new DiffTables(postgres.newDatabase(), other.newDatabase(), rows);
      // The service installs diff in SQL.
      try (var service = Streams.serve(tables.here()).awaitReady()) {
        service.stop();
      }
      var warmUp = new DiffTables(tables.here(), tables.there(), Math.min(rows, 100_000));
      warmUp.createEarlier();
      warmUp.createLater(50);
      inProcess(vertx, tables.here(), tables.here());
      inProcess(vertx, tables.here(), tables.there());
      warmUp.copyAndJoin(tables.there());
      tables.createEarlier();
      List<Way> ways =
          ways(vertx, tables, link).stream().filter(way -> places.contains(way.place())).toList();
      for (int percent : percents) {
        tables.createLater(percent);
        System.out.printf("%nDiff of %,d rows, %d%% changed%n%n", rows, percent);
        System.out.println(
            "| Place | Way | Differences | s | MB over the link | Peak RSS MB |\n|---|---|--:|--:|--:|--:|");
        if (ways.stream().map(way -> report(way, link)).distinct().count() > 1) {
          throw new IllegalStateException("The ways disagree.");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      vertx.closeAndAwait();
    }
  }

  private static List<Way> ways(Vertx vertx, DiffTables tables, SlowLink link) {
    TestDatabase here = tables.here();
    TestDatabase farHere = link.to(here);
    TestDatabase farThere = link.to(tables.there());
    return List.of(
        Way.counting("one", "Three joins", tables::threeJoins),
        Way.counting(
            "one",
            "Diff in SQL",
            () ->
                DiffTables.count(here, "SELECT * FROM tailrace.diff(NULL::earlier, NULL::later)")),
        Way.counting("one", "Diff, warm", () -> inProcess(vertx, here, here)),
        new Way("one", "The command", () -> command(here, here)),
        Way.counting("loopback", "Copy and join", () -> tables.copyAndJoin(tables.there())),
        Way.counting("loopback", "Diff, warm", () -> inProcess(vertx, here, tables.there())),
        new Way("loopback", "The command", () -> command(here, tables.there())),
        Way.counting("link", "Copy and join", () -> tables.copyAndJoin(farThere)),
        new Way("link", "The command", () -> command(farHere, farThere)));
  }

  /// Prints the median time, and returns the number of differences. The link sets its own pace, so
  /// it has one round.
  private long report(Way way, SlowLink link) {
    double[] seconds = new double[way.place().equals("link") ? 1 : rounds];
    var result = new Result(0, 0);
    for (int round = 0; round < seconds.length; round++) {
      long start = System.nanoTime();
      result = way.run().get();
      seconds[round] = (double) (System.nanoTime() - start) / 1e9;
    }
    Arrays.sort(seconds);
    System.out.printf(
        "| %s | %s | %,d | %.2f | %.1f | %.0f |%n",
        way.place(),
        way.name(),
        result.differences(),
        seconds[seconds.length / 2],
        (double) link.takeBytes() / 1e6,
        result.megabytes());
    return result.differences();
  }

  private static long inProcess(Vertx vertx, TestDatabase old, TestDatabase now) {
    try (Diff diff =
        Diff.open(
            vertx,
            new Side.Table(DatabaseUrls.parse(old.url()), "earlier"),
            new Side.Table(DatabaseUrls.parse(now.url()), "later"),
            PLAIN)) {
      return diff.run(_ -> {}, _ -> {}).total();
    }
  }

  private static Result command(TestDatabase old, TestDatabase now) {
    var command =
        TailraceProcess.launcher(
            TailraceProcess.DISTRIBUTION,
            List.of("-Xmx128m"),
            "diff",
            "earlier",
            "later",
            "--old-database",
            old.url(),
            "--new-database",
            now.url(),
            "--summary");
    Process process = Machine.start(command.redirectErrorStream(true));
    double megabytes = 0;
    while (!Machine.unchecked(() -> process.waitFor(Duration.ofMillis(20)))) {
      try {
        megabytes = Usage.peakMegabytes(process.toHandle());
      } catch (IllegalStateException | NoSuchElementException _) {
        // It has just exited.
      }
    }
    String output =
        Machine.unchecked(() -> new String(process.getInputStream().readAllBytes(), UTF_8));
    if (!output.startsWith("inserts")) {
      throw new IllegalStateException(output);
    }
    return new Result(
        Pattern.compile("\\d+")
            .matcher(output)
            .results()
            .mapToLong(count -> Long.parseLong(count.group()))
            .sum(),
        megabytes);
  }
}
