package dev.tailrace.source.sqlserver;

import dev.tailrace.change.Row;
import dev.tailrace.change.TableName;
import dev.tailrace.source.relay.Line;
import io.opentelemetry.api.trace.Span;
import io.smallrye.mutiny.Uni;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;

/// The schema `cdc` in memory, as Microsoft's documentation describes it. It runs no SQL.
final class DocumentedCdc implements ChangeTables {
  static final int ROW_BYTES = 300;

  final NavigableMap<Lsn, Commit> commits = new TreeMap<>();
  final Deque<Activity> activities = new ArrayDeque<>();
  Runnable beforePage = () -> {};
  long rowsServed;

  private final Map<String, Instance> instances = new LinkedHashMap<>();
  private final Map<String, Layout> layouts = new HashMap<>();
  private final Map<String, List<ChangeRow>> rows = new HashMap<>();
  private int made;

  static Lsn lsn(int number) {
    return new Lsn("0000002A%08X0001".formatted(number));
  }

  /// @param columns each a name, a type and perhaps `required`. The first is the key.
  void enable(String name, TableName table, int start, String... columns) {
    List<Field> fields =
        IntStream.range(0, columns.length)
            .mapToObj(at -> {
              String[] words = columns[at].split(" ", -1);
              return new Field(
                  words[0], words[1], null, at == 0 ? 1 : 0, true, words.length == 2, words[0]);
            })
            .toList();
    instances.put(name, new Instance(name, table, "id" + ++made, "v1", lsn(start)));
    layouts.put(name, Layout.of(table, fields, 1));
    rows.put(name, new ArrayList<>());
  }

  void disable(String name) {
    instances.remove(name);
  }

  void alter(String name) {
    instances.computeIfPresent(
        name, (_, old) -> new Instance(name, old.table(), old.identity(), "v2", old.start()));
  }

  void idle(int at) {
    commits.put(lsn(at), new Commit(lsn(at), "t" + at, at, true));
  }

  void add(String instance, int at, int command, int operation, String... values) {
    add(instance, at, command, command, operation, "ff", values);
  }

  void add(
      String instance,
      int at,
      int command,
      int sequence,
      int operation,
      String mask,
      String... values) {
    commits.putIfAbsent(lsn(at), new Commit(lsn(at), "t" + at, at, false));
    rows.get(instance)
        .add(
            new ChangeRow(
                lsn(at),
                command,
                lsn(sequence),
                operation,
                HexFormat.of().parseHex(mask),
                Row.of(Arrays.asList(values))));
  }

  /// `sys.sp_cdc_cleanup_change_table`.
  void cleanUp(String name, int low) {
    instances.computeIfPresent(
        name,
        (_, old) ->
            new Instance(
                name, old.table(), old.identity(), old.version(), old.start().orLater(lsn(low))));
    rows.get(name).removeIf(row -> row.commit().isBefore(lsn(low)));
  }

  /// The cleanup job.
  void cleanUp(int low) {
    List.copyOf(instances.keySet()).forEach(name -> cleanUp(name, low));
    commits.headMap(lsn(low)).clear();
  }

  void restoreTo(int last) {
    commits.tailMap(lsn(last), false).clear();
    rows.values().forEach(table -> table.removeIf(row -> lsn(last).isBefore(row.commit())));
  }

  @Override
  public Line line() {
    return new Line(
        "Cannot capture from db:1433/shop",
        () -> Uni.createFrom().failure(new AssertionError("SQL was run")),
        Connections::explain);
  }

  @Override
  public List<Commit> commitsAfter(Lsn lsn, int limit) {
    return commits.tailMap(lsn, false).values().stream().limit(limit).toList();
  }

  @Override
  public Optional<Commit> commitAt(Lsn lsn) {
    return Optional.ofNullable(commits.get(lsn));
  }

  @Override
  public Optional<Commit> lastCommit() {
    return commits.reversed().values().stream().findFirst();
  }

  @Override
  public long count(Lsn after, Lsn last) {
    return commits.subMap(after, false, last, true).values().stream()
        .filter(commit -> !commit.idle())
        .count();
  }

  @Override
  public List<Instance> instances() {
    return List.copyOf(instances.values());
  }

  @Override
  public Layout layout(Instance instance) {
    return layouts.get(instance.name());
  }

  @Override
  public ChangeTables.Page changes(Instance instance, Span span, long bytes) {
    beforePage.run();
    Iterator<ChangeRow> found =
        rows.get(instance.name()).stream()
            .filter(row ->
                switch (span) {
                  case Span.Between(Lsn first, Lsn end) ->
                      !row.commit().isBefore(first) && row.commit().isBefore(end);
                  case Span.RestOf(ChangeRow last) ->
                      row.commit().equals(last.commit()) && ChangeRow.ORDER.compare(row, last) > 0;
                })
            .sorted(ChangeRow.ORDER)
            .iterator();
    var page = new ArrayList<ChangeRow>();
    long sum = 0;
    while (sum < bytes && found.hasNext()) {
      page.add(found.next());
      sum += ROW_BYTES + page.getLast().values().size();
    }
    rowsServed += page.size();
    return new ChangeTables.Page(page, sum >= bytes);
  }

  /// The last one stays.
  @Override
  public Activity activity() {
    return activities.size() > 1 ? activities.remove() : activities.element();
  }
}
