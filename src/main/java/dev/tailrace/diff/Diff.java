package dev.tailrace.diff;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSchema;
import dev.tailrace.postgres.TextConnection;
import dev.tailrace.source.DatabaseUrl;
import dev.tailrace.source.Tables;
import io.vertx.mutiny.core.Vertx;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/// A comparison of two sides, each as it is in one snapshot. It is for one thread that may wait,
/// but any may close it. A mistake is a [Failure] that is invalid, and after any failure it can
/// only be closed.
///
/// Each `rowsRead` is given the number of rows so far, by one thread at a time. A server's own join
/// shows only the rows that it finds.
public final class Diff implements AutoCloseable {
  private final Collection<Tables> databases;
  private final Pairing pairing;
  private final Comparison comparison;
  private final Layout layout;
  private final Map<Integer, Pair> values;
  private volatile boolean closed;
  private volatile @Nullable TextConnection writer;

  private Diff(Collection<Tables> databases, Pairing pairing, BigDecimal tolerance) {
    this.databases = databases;
    this.pairing = pairing;
    this.comparison = new Comparison(pairing, tolerance);
    this.layout = new Layout(pairing);
    this.values = layout.values();
  }

  public static Diff open(Vertx vertx, Side old, Side now, DiffOptions options) {
    if (options.where() != null && (old instanceof Side.File || now instanceof Side.File)) {
      throw Failure.invalid(
          "A condition cannot filter a file.\nLeave it out, and compare the file with a view.");
    }
    var databases = new HashMap<DatabaseUrl, Tables>();
    try {
      var tables = new HashMap<Side, TableInput>();
      for (Side side : List.of(old, now)) {
        if (side instanceof Side.Table(DatabaseUrl url, String name)) {
          Tables database = databases.computeIfAbsent(url, _ -> url.tables(vertx));
          tables.put(side, new TableInput(url, database, database.describe(name), options.where()));
        }
      }
      BiFunction<Side, Side, Input> input =
          (side, other) ->
              side instanceof Side.File(Path path)
                  ? new CsvInput(path, tables.get(other), options)
                  : requireNonNull(tables.get(side));
      return new Diff(
          List.copyOf(databases.values()),
          Pairing.of(input.apply(old, now), input.apply(now, old), options),
          options.tolerance());
    } catch (RuntimeException e) {
      databases.values().forEach(Tables::close);
      throw e;
    }
  }

  /// Named as NEW and with its columns, and with the key that is used. An old row omits an ignored
  /// column that OLD lacks.
  public TableSchema schema() {
    return layout.schema();
  }

  TableName oldName() {
    return pairing.old().schema().name();
  }

  /// Gives the differences in no particular order, and none if a key is null or a duplicate.
  public Summary run(Consumer<Difference> sink, LongConsumer rowsRead) {
    return compare((old, now) -> sink.accept(layout.of(old, now)), tally(rowsRead));
  }

  /// Whether a column is one of those that make a difference an update.
  public boolean changes(Difference difference, int column) {
    return difference.before() instanceof Row before
        && difference.after() instanceof Row after
        && values.get(column) instanceof Pair pair
        && comparison.differ(pair, before, after);
  }

  /// Writes the SQL that turns OLD into NEW, which is nothing if they are equal.
  public Summary script(Appendable out, LongConsumer rowsRead) {
    return repair(rowsRead, (repair, tally) -> repair.print(out, tally));
  }

  /// Turns OLD into NEW in one transaction, which fails if a row that it changes has changed since
  /// it was read.
  public Summary apply(LongConsumer rowsRead) {
    return repair(
        rowsRead,
        (repair, tally) ->
            repair.apply(
                tally,
                connection -> {
                  writer = connection;
                  tally.check();
                }));
  }

  /// Cancels whatever is running.
  @Override
  public void close() {
    closed = true;
    if (writer instanceof TextConnection open) {
      open.close();
    }
    databases.forEach(Tables::close);
  }

  private Summary repair(LongConsumer rowsRead, BiConsumer<Repair, Tally> finish) {
    Tally tally = tally(rowsRead);
    try (var repair = new Repair(pairing, comparison)) {
      Summary summary = compare(repair, tally);
      finish.accept(repair, tally);
      return summary;
    }
  }

  private Summary compare(Candidates.Sink sink, Tally tally) {
    var inserts = new AtomicLong();
    var updates = new AtomicLong();
    var deletes = new AtomicLong();
    try {
      PostgresSides.choose(pairing)
          .find(
              (old, now) -> {
                if (old == null || now == null || comparison.differ(old, now)) {
                  (old == null ? inserts : now == null ? deletes : updates).incrementAndGet();
                  sink.accept(old, now);
                }
              },
              tally);
    } catch (RuntimeException e) {
      // Closing breaks the connections, which is not the cause to report.
      tally.check();
      throw e;
    }
    return new Summary(inserts.get(), updates.get(), deletes.get());
  }

  private Tally tally(LongConsumer rowsRead) {
    return new Tally(rowsRead, () -> closed);
  }
}
