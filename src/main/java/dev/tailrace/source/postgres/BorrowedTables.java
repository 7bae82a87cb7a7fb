package dev.tailrace.source.postgres;

import static java.util.Objects.requireNonNull;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSelection;
import dev.tailrace.postgres.Database;
import dev.tailrace.source.SourceLog.Coverage;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.postgres.BorrowedPublication.Published;
import dev.tailrace.source.postgres.Catalog.Entry;
import dev.tailrace.source.postgres.Catalog.Member;
import dev.tailrace.source.postgres.TablePlan.Obstacle;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/// Compares the selected tables with a publication that Tailrace may not change. A table counts as
/// captured as soon as it is seen there, since the slot has its earlier changes too.
final class BorrowedTables {
  /// @param named whether a group names the table, and does not merely match it
  private record Missing(Obstacle obstacle, boolean named) {}

  /// @param selected each table that a group takes, followed by its partitions
  private record Survey(
      TableMatches matches,
      Map<Long, List<Member>> selected,
      Map<Long, Published> published,
      List<Missing> missing,
      List<String> warnings) {}

  private final Database database;
  private final Catalog catalog;
  private final BorrowedPublication publication;
  private final TableRegistry registry;

  BorrowedTables(
      Database database, Catalog catalog, BorrowedPublication publication, TableRegistry registry) {
    this.database = database;
    this.catalog = catalog;
    this.publication = publication;
    this.registry = registry;
  }

  void check(TableSelection selection, boolean strict) {
    Survey survey = survey(selection);
    if (!survey.matches().errors().isEmpty()) {
      throw database
          .errors()
          .invalid(survey.matches().errors().getFirst(), "Correct the group's tables.");
    }
    for (Missing each : survey.missing()) {
      if (strict || each.named()) {
        throw database.errors().invalid(each.obstacle().cause(), each.obstacle().mend());
      }
    }
  }

  List<Finding> examine(TableSelection selection) {
    Survey survey = survey(selection);
    var findings = new ArrayList<>(Finding.of(() -> requireUninterrupted(survey)));
    survey
        .matches()
        .errors()
        .forEach(error -> findings.add(fault(error, "Correct the group's tables.")));
    // Without the publication, this would be said of every table.
    if (publication.state().isPresent()) {
      survey
          .missing()
          .forEach(each -> findings.add(fault(each.obstacle().cause(), each.obstacle().mend())));
    }
    survey.warnings().forEach(warning -> findings.add(new Finding(false, warning)));
    findings.addAll(Examination.reading(database, survey.selected().keySet()));
    return findings;
  }

  /// Each selected table, followed by its partitions.
  List<List<Member>> selected(TableSelection selection) {
    return List.copyOf(survey(selection).selected().values());
  }

  Coverage follow(TableSelection selection) {
    Survey survey = survey(selection);
    requireUninterrupted(survey);
    var changed = new ArrayList<CapturedTable>();
    survey
        .selected()
        .forEach((id, members) -> {
          if (survey.published().get(id) instanceof Published published) {
            CapturedTable record =
                record(requireNonNull(survey.matches().tables().get(id)), members, published);
            if (!registry.find(id).equals(Optional.of(record))) {
              changed.add(record);
            }
          }
        });
    registry.save(changed);
    var warnings = new ArrayList<>(survey.warnings());
    survey.matches().errors().forEach(error -> warnings.add("Not captured: " + error + "."));
    survey
        .missing()
        .forEach(each ->
            warnings.add(
                "Not captured: " + each.obstacle().cause() + ". " + each.obstacle().mend()));
    return new Coverage(List.of(), warnings);
  }

  void forgetAllBut(TableSelection selection) {
    registry.forget(
        registry.all().stream()
            .filter(table -> table.names().noneMatch(selection::matches))
            .toList());
  }

  private CapturedTable record(TableName selectedAs, List<Member> members, Published published) {
    Member root = members.getFirst();
    CapturedTable known = registry.find(root.id()).orElse(null);
    List<String> key = root.primaryKey().isEmpty() ? root.identityKey() : root.primaryKey();
    var facts = new TableFacts(members, key, known);
    var record =
        new CapturedTable(
            root.id(),
            selectedAs,
            root.name(),
            key,
            published.membership(),
            Map.of(),
            facts.facts());
    if (!facts.omitted().isEmpty()) {
      registry.noteOmitted(record, facts.omitted(), facts.rowsMoved());
    } else if (TableCoverage.hasTakenAName(record, registry)) {
      registry.noteOmitted(record, "it has taken the name of another table", false);
    }
    return record;
  }

  private void requireUninterrupted(Survey survey) {
    // Read again, because a table that was renamed during the survey may have been missed in it.
    survey.selected().keySet().stream()
        .flatMap(id -> registry.find(id).stream())
        .filter(table -> isInterrupted(table, survey.published()))
        .filter(table -> isInterrupted(table, publication.tables()))
        .filter(table -> !catalog.members(List.of(table.id())).isEmpty())
        .findFirst()
        .ifPresent(table -> {
          throw database
              .errors()
              .gap(
                  "%s was taken out of the publication %s, or its entry there was altered, so changes to it may not have been logged"
                      .formatted(table.presentName(), publication.name));
        });
  }

  private static boolean isInterrupted(CapturedTable table, Map<Long, Published> published) {
    return table.membership() != 0
        && !(published.get(table.id()) instanceof Published now
            && now.membership() == table.membership());
  }

  private Survey survey(TableSelection selection) {
    // Without publish_via_partition_root, each partition is a table of its own, as in Debezium.
    Map<Long, List<Long>> split = publication.splitTables();
    Set<Long> leaves = split.values().stream().flatMap(List::stream).collect(Collectors.toSet());
    List<Entry> entries =
        catalog.entries().stream()
            .map(entry ->
                leaves.contains(entry.id()) ? new Entry(entry.id(), entry.name(), null) : entry)
            .toList();
    var matches = TableMatches.of(selection, entries, registry);
    Map<Long, Published> published = publication.tables();
    var survey =
        new Survey(
            matches,
            catalog.members(matches.tables().keySet()),
            published,
            new ArrayList<>(),
            new ArrayList<>(matches.warnings()));
    for (List<Member> members : survey.selected().values()) {
      Member root = members.getFirst();
      boolean named =
          selection.matching(root.name()).stream().anyMatch(pattern -> !pattern.hasWildcard());
      if (published.get(root.id()) instanceof Published entry) {
        if (entry.limit() != null) {
          survey
              .warnings()
              .add(
                  "The publication %s sends only %s of %s, but a snapshot reads every row and column.\nBefore a snapshot, give the group the same filter and columns."
                      .formatted(publication.name, entry.limit(), root.name()));
        }
      } else if (registry.find(root.id()).map(CapturedTable::membership).orElse(0L) == 0) {
        // One that was captured before is a gap, and no mistake in the settings.
        if (!(split.get(root.id()) instanceof List<Long> partitions)) {
          survey.missing().add(new Missing(unpublished(root), named));
        } else if (!matches.tables().keySet().containsAll(partitions)) {
          survey.missing().add(new Missing(sentByPartition(members), named));
        }
      }
    }
    return survey;
  }

  private Obstacle sentByPartition(List<Member> members) {
    return new Obstacle(
        "the publication %s sends the changes of %s under the names of its partitions, such as %s"
            .formatted(publication.name, members.getFirst().name(), members.getLast().name()),
        "Select the partitions, with a pattern. Or, while nothing writes to it and the slot has been read to its end, have the owner run ALTER PUBLICATION %s SET (publish_via_partition_root = true);"
            .formatted(TableName.quote(publication.name)));
  }

  private Obstacle unpublished(Member table) {
    return new Obstacle(
        table.name() + " is not in the publication " + publication.name,
        "Take it out of the group, or have its owner run "
            + SetUpScript.neededIdentity(table).map(step -> step + " ").orElse("")
            + publication.add(table.name()));
  }

  private Finding fault(String cause, String mend) {
    return new Finding(true, database.errors().invalid(cause, mend).getMessage());
  }
}
