package dev.tailrace.source.sqlserver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Change;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.source.SourceLog;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.relay.Relay;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;

/// A scan of two captured tables, over the result sets that Microsoft documents.
abstract class ScanScenario {
  static final TableName ORDERS = new TableName("dbo", "orders");
  static final TableName LINES = new TableName("dbo", "lines");
  static final TableName FILES = new TableName("dbo", "files");

  final DocumentedCdc cdc = new DocumentedCdc();
  final Registry registry = new Registry();
  final LogScan scan = new LogScan(cdc, registry);
  final List<Change> delivered = new ArrayList<>();
  Place place;

  @BeforeEach
  void captureTwoTables() {
    cdc.enable("orders", ORDERS, 1, "id int", "note varchar(9)");
    cdc.enable("lines", LINES, 1, "id int");
    cdc.idle(2);
    place = Place.at(cdc.lastCommit().orElseThrow());
    capture(ORDERS);
    capture(LINES);
  }

  void capture(TableName table) {
    List<Instance> present =
        cdc.instances().stream().filter(instance -> instance.table().equals(table)).toList();
    registry.save(
        List.of(
            Lineage.startingAfter(cdc.lastCommit().orElseThrow().lsn(), present).entryOf(table)));
  }

  /// One step through a real relay, which ends the step's changes with its failure, if it has one.
  List<String> read() {
    delivered.clear();
    Failure finished = Failure.passing("finished");
    try (var relay =
        new Relay(
            new SourceLog.Resume(
                place.bookmark(), new Checkpoint(new Position(0, place.tick(), 0), 0), 0))) {
      relay.reach(place.tick(), null);
      relay.start(
          () -> {
            place = scan.step(place, relay);
            throw finished;
          },
          () -> {});
      relay
          .changes()
          .invoke(batch -> {
            synchronized (delivered) {
              delivered.addAll(batch.changes());
            }
          })
          .onFailure(finished::equals)
          .recoverWithCompletion()
          .collect()
          .last()
          .await()
          .atMost(Duration.ofSeconds(30));
    }
    return delivered.stream()
        .map(change ->
            change.table().name().table()
                + " "
                + show(change, change.before())
                + " > "
                + show(change, change.after()))
        .toList();
  }

  private static String show(Change change, Row row) {
    return row == null
        ? "-"
        : IntStream.range(0, change.table().columns().size())
            .mapToObj(at ->
                row.hasValue(at)
                    ? new String(row.bytesOf(at), UTF_8)
                    : row.isAvailable(at) ? "null" : "?")
            .collect(Collectors.joining(","));
  }

  static void assertGap(Runnable action, String... words) {
    assertThatThrownBy(action::run)
        .hasMessageContainingAll(words)
        .isInstanceOfSatisfying(
            Failure.class, failure -> assertThat(failure.kind()).isEqualTo(Failure.Kind.GAP));
  }

  static final class Registry implements TableRegistry {
    final Map<Long, CapturedTable> tables = new LinkedHashMap<>();

    @Override
    public Collection<CapturedTable> all() {
      return List.copyOf(tables.values());
    }

    @Override
    public Optional<CapturedTable> find(long id) {
      return Optional.ofNullable(tables.get(id));
    }

    @Override
    public void save(List<CapturedTable> changed) {
      changed.forEach(table -> tables.put(table.id(), table));
    }

    @Override
    public void forget(List<CapturedTable> gone) {
      throw new AssertionError("A scan forgets no table");
    }

    @Override
    public void noteOmitted(CapturedTable table, String what, boolean rows) {
      throw new AssertionError(what);
    }
  }
}
