package dev.tailrace.group;

import dev.tailrace.capture.SnapshotDesk;
import dev.tailrace.change.Rejection;
import dev.tailrace.change.TablePattern;
import dev.tailrace.settings.Settings;
import dev.tailrace.store.SnapshotStore;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The snapshots of the groups that this replica runs.
public final class SnapshotOperations implements GroupSnapshots {
  private static final int MAX_CONDITION_CHARACTERS = 64 * 1024;

  private final Registry registry;

  public SnapshotOperations(Registry registry) {
    this.registry = registry;
  }

  @Override
  public List<SnapshotReport> list(String name) {
    RunningGroup group = registry.group(name);
    return group.capture().snapshots().reports(group.delivery().inbox).stream()
        .map(SnapshotOperations::report)
        .toList();
  }

  /// Those of all groups that are under way, have failed or are offered.
  public List<SnapshotReport> unfinished() {
    return registry.readSources().stream()
        .flatMap(source -> registry.home.sources().snapshots(source.name()).reports(null).stream())
        .filter(each -> each.consumer().startsWith(Inbox.NAME_PREFIX))
        .filter(each -> !each.state().equals("done") || each.offeredBecause() != null)
        .map(SnapshotOperations::report)
        .toList();
  }

  @Override
  public List<SnapshotReport> start(String name, Settings request) {
    request.allowOnly("table", "where", "replace");
    RunningGroup group = registry.group(name);
    group.capture().awaitCaptured(group.definition().tables());
    SnapshotDesk desk = group.capture().snapshots();
    List<Long> tables = tables(group, request.get("table"));
    boolean replace = request.get("replace").flag(false);
    Settings where = request.get("where");
    if (!where.isAbsent()) {
      if (replace) {
        throw where.invalid("A snapshot that replaces a table has to send all of it.");
      }
      if (where.text().length() > MAX_CONDITION_CHARACTERS) {
        throw where.invalid("A condition has at most " + MAX_CONDITION_CHARACTERS + " characters.");
      }
      where.blame(() -> desk.checkCondition(tables, where.text()));
    }
    if (!desk.request(
        group.delivery().inbox, tables, where.isAbsent() ? null : where.text(), replace)) {
      throw Rejection.conflict(
          "table", "A snapshot of this is under way. Wait for it, or cancel it.");
    }
    return list(name);
  }

  @Override
  public void cancel(String name, @Nullable String table) {
    RunningGroup group = registry.group(name);
    group
        .capture()
        .snapshots()
        .cancel(group.delivery().inbox, tables(group, Settings.of("table", table)));
  }

  private static List<Long> tables(RunningGroup group, Settings table) {
    TablePattern pattern = table.blame(() -> TablePattern.parse(table.text("*.*")));
    List<Long> tables = group.capture().snapshots().tablesOf(group.delivery().inbox, pattern);
    if (tables.isEmpty()) {
      throw Rejection.missing(
          "table",
          "The group %s captures no table that matches %s."
              .formatted(group.stored().name(), pattern));
    }
    return tables;
  }

  private static SnapshotReport report(SnapshotStore.Report each) {
    return new SnapshotReport(
        each.consumer().substring(Inbox.NAME_PREFIX.length()),
        each.table().toString(),
        each.state(),
        each.rows(),
        each.estimate(),
        each.note(),
        each.offeredBecause());
  }
}
