package dev.tailrace.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSelection;
import dev.tailrace.postgres.Database;
import dev.tailrace.source.SourceLog.Coverage;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.postgres.Catalog.Entry;
import dev.tailrace.source.postgres.Catalog.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/// Brings the publication in line with the selected tables. Each table goes through these steps,
/// and a pass that is cut short anywhere is taken up by the next:
///
/// 1. It is remembered, with the identities that are about to be replaced.
/// 2. It gets its replica identity, so that publishing it cannot make a write fail.
/// 3. It is published.
/// 4. The transactions that were writing to it end. Their earlier rows were not published.
final class TableCoverage {

  private final Database database;
  private final Catalog catalog;
  private final Publication publication;
  private final TableRegistry registry;

  /// The transactions that each table in step 4 still waits for.
  private final Map<Long, Set<String>> awaited = new HashMap<>();

  TableCoverage(
      Database database, Catalog catalog, Publication publication, TableRegistry registry) {
    this.database = database;
    this.catalog = catalog;
    this.publication = publication;
    this.registry = registry;
  }

  void check(TableSelection selection, boolean strict) {
    var matches = TableMatches.of(selection, catalog.entries(), registry);
    if (!matches.errors().isEmpty()) {
      throw database.errors().invalid(matches.errors().getFirst(), "Correct the group's tables.");
    }

    for (TablePlan plan : plans(matches)) {

      boolean required =
          strict || selection.matching(plan.name()).stream().anyMatch(name -> !name.hasWildcard());
      if (required
          && !plan.isCaptured()
          && plan.obstacle() instanceof TablePlan.Obstacle(String cause, String mend)) {
        throw database.errors().invalid(cause, mend);
      }
    }
  }

  List<Finding> examine(TableSelection selection) {
    Map<Long, Long> published = publication.members();
    var matches = TableMatches.of(selection, catalog.entries(), registry);
    var findings = new ArrayList<Finding>();
    matches
        .errors()
        .forEach(error ->
            findings.add(
                new Finding(
                    true,
                    database.errors().invalid(error, "Correct the group's tables.").getMessage())));
    matches
        .warnings()
        .forEach(warning ->
            findings.add(
                Finding.advice(warning, "Correct the group's tables, unless that is meant.")));
    for (TablePlan plan : plans(matches)) {
      findings.addAll(Finding.of(() -> requireUninterrupted(plan, published)));
      plan.warnings().forEach(warning -> findings.add(new Finding(false, warning)));
      if (plan.obstacle() instanceof TablePlan.Obstacle(String cause, String mend)) {
        findings.add(new Finding(true, database.errors().invalid(cause, mend).getMessage()));
      }
      plan.identities()
          .forEach((member, identity) -> {
            if (!identity.equals(ReplicaIdentity.FULL) && plan.isCaptured()) {
              findings.add(
                  new Finding(
                      true,
                      "UPDATE and DELETE fail on %s, because %s.\nRun ALTER TABLE %1$s REPLICA IDENTITY DEFAULT; as a running Tailrace does by itself."
                          .formatted(member.name(), member.clash())));
            }
          });
    }
    findings.addAll(Examination.reading(database, matches.tables().keySet()));
    return findings;
  }

  Coverage extend(TableSelection selection) {
    // Read first, so that a table which is dropped meanwhile is missing from the plans as well.
    Map<Long, Long> published = publication.members();
    var matches = TableMatches.of(selection, catalog.entries(), registry);
    var warnings = new ArrayList<>(matches.warnings());
    matches.errors().forEach(error -> warnings.add("Not captured: " + error + "."));

    var plans = new ArrayList<TablePlan>();
    for (TablePlan plan : plans(matches)) {
      requireUninterrupted(plan, published);
      warnings.addAll(plan.warnings());
      if (!plan.omitted().isEmpty()) {
        registry.noteOmitted(plan.record(), plan.omitted(), plan.rowsMoved());
      } else if (hasTakenAName(plan.record(), registry)) {
        registry.noteOmitted(plan.record(), "it has taken the name of another table", false);
      }
      if (plan.obstacle() instanceof TablePlan.Obstacle(String cause, String mend)) {
        warnings.add((plan.isCaptured() ? "" : "Not captured: ") + cause + ". " + mend);
      }
      if (plan.obstacle() == null || plan.isCaptured()) {
        plans.add(plan);
      }
    }
    registry.save(
        plans.stream()
            .map(TablePlan::record)
            .filter(record -> !registry.find(record.id()).equals(Optional.of(record)))
            .toList());

    var identified = new ArrayList<TablePlan>();
    for (TablePlan plan : plans) {
      if (setIdentities(plan) && !plan.isCaptured()) {
        identified.add(plan);
      }
    }
    publication.add(
        identified.stream()
            .filter(plan -> !published.containsKey(plan.record().id()))
            .map(TablePlan::name)
            .toList());
    settle(identified);

    List<TableName> waiting =
        plans.stream()
            .filter(plan -> registry.find(plan.record().id()).orElseThrow().membership() == 0)
            .map(TablePlan::name)
            .toList();
    waiting.forEach(
        name -> warnings.add("Waiting for the open transactions on " + name + " to end."));

    return new Coverage(waiting, warnings);
  }

  boolean release(TableSelection selection) {
    List<Entry> entries = catalog.entries();
    Set<Long> selected = TableMatches.of(selection, entries, registry).tables().keySet();
    Map<Long, Long> published = publication.members();
    List<CapturedTable> unwanted =
        registry.all().stream()
            .filter(table -> !selected.contains(table.id()) && !selection.matches(table.name()))
            .toList();
    // A table that is selected again after a crash in here is published anew, and is no gap.
    registry.save(unwanted.stream().map(table -> table.withMembership(0)).toList());
    boolean removed =
        publication.remove(
            entries.stream()
                .filter(
                    entry -> published.containsKey(entry.id()) && !selected.contains(entry.id()))
                .map(Entry::name)
                .toList());
    if (!removed || unwanted.isEmpty()) {
      return removed;
    }
    Set<TableName> shared = catalog.publishedByOthers();
    var members = catalog.members(unwanted.stream().map(CapturedTable::id).toList());
    List<CapturedTable> restored =
        unwanted.stream()
            .filter(table -> restore(table, members.getOrDefault(table.id(), List.of()), shared))
            .toList();
    registry.forget(restored);
    return restored.size() == unwanted.size();
  }

  private List<TablePlan> plans(TableMatches matches) {
    return catalog.members(matches.tables().keySet()).entrySet().stream()
        .map(table ->
            TablePlan.of(
                requireNonNull(matches.tables().get(table.getKey())),
                table.getValue(),
                registry.find(table.getKey()).orElse(null)))
        .toList();
  }

  static boolean hasTakenAName(CapturedTable table, TableRegistry registry) {
    return registry
            .find(table.id())
            .filter(known -> !known.presentName().equals(table.presentName()))
            .isPresent()
        && registry.all().stream()
            .anyMatch(other ->
                other.id() != table.id() && other.names().anyMatch(table.presentName()::equals));
  }

  private void requireUninterrupted(TablePlan plan, Map<Long, Long> published) {
    CapturedTable table = plan.record();
    if (plan.isCaptured() && published.getOrDefault(table.id(), 0L) != table.membership()) {
      throw database
          .errors()
          .gap(plan.name() + " was taken out of the publication, so changes to it were not logged");
    }
  }

  private boolean setIdentities(TablePlan plan) {
    return plan.identities().entrySet().stream()
        .allMatch(
            step -> ReplicaIdentity.set(database.sql(), step.getKey().name(), step.getValue()));
  }

  private void settle(List<TablePlan> plans) {
    if (plans.isEmpty()) {
      return;
    }
    Map<Long, Long> published = publication.members();
    Map<Long, Set<String>> writers = catalog.writers();
    var settled = new ArrayList<CapturedTable>();
    for (TablePlan plan : plans) {
      long id = plan.record().id();
      if (published.get(id) instanceof Long membership) {
        var open = new HashSet<String>();
        plan.members().forEach(member -> open.addAll(writers.getOrDefault(member.id(), Set.of())));
        Set<String> remaining = awaited.computeIfAbsent(id, _ -> open);
        remaining.retainAll(open);
        if (remaining.isEmpty()) {
          awaited.remove(id);
          settled.add(plan.record().withMembership(membership));
        }
      }
    }
    registry.save(settled);
  }

  /// An identity stays if another publication has the table, because writes may now depend on it.
  private boolean restore(CapturedTable table, List<Member> members, Set<TableName> shared) {
    if (members.stream().map(Member::name).anyMatch(shared::contains)) {
      return true;
    }
    return members.stream()
        .filter(member -> member.isFull() && member.owned())
        .allMatch(member ->
            !(table.undo().get(Long.toString(member.id())) instanceof String original)
                || ReplicaIdentity.set(database.sql(), member.name(), original));
  }
}
