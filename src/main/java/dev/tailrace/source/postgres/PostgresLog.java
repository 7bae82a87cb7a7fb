package dev.tailrace.source.postgres;

import dev.tailrace.change.Failure;
import dev.tailrace.change.Finding;
import dev.tailrace.change.TableSelection;
import dev.tailrace.postgres.Database;
import dev.tailrace.source.SourceLog.Coverage;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.TruncatedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/// A replication slot and a publication of the same name, which Tailrace makes and removes.
final class PostgresLog extends SlotLog {
  private final String name;
  private final Publication publication;
  private final TableCoverage coverage;

  PostgresLog(Database database, String name, TableRegistry registry) {
    super(database, name, name, registry);
    this.name = name;
    this.publication = new Publication(database, name);
    this.coverage = new TableCoverage(database, catalog, publication, registry);
  }

  @Override
  public void checkRoom() {
    checkReplication();
    slot.checkRoom();
    publication.checkRight();
  }

  @Override
  public void checkTables(TableSelection selection, boolean strict) {
    coverage.check(selection, strict);
  }

  @Override
  public void requireUnread() {
    slot.requireUnread();
  }

  @Override
  public Start open() {
    // pgoutput looks the publication up as of each change, so it has to be older than the slot.
    boolean published = publication.isWhole();
    if (!published || !slot.isSound()) {
      slot.drop();
      slot.checkRoom();
      publication.createOrRepair();
      try {
        slot.create();
      } catch (Failure failure) {
        if (registry.all().isEmpty()) {
          publication.drop();
        }
        throw failure;
      }
    }
    return start();
  }

  @Override
  boolean isPublishing() {
    return publication.isWhole();
  }

  @Override
  public List<Finding> examine(TableSelection selection) {
    var findings = new ArrayList<>(Finding.of(this::checkReplication));
    if (!slot.isSound()) {
      findings.addAll(Finding.of(slot::checkRoom));
      findings.addAll(Finding.of(publication::checkRight));
    }
    findings.addAll(coverage.examine(selection));
    findings.addAll(Examination.server(database, name));
    return findings;
  }

  @Override
  public Coverage cover(TableSelection selection) {
    verifyPublication();
    return coverage.extend(selection);
  }

  @Override
  public boolean release(TableSelection selection) {
    return coverage.release(selection);
  }

  @Override
  public boolean drop() {
    if (slot.isRead()) {
      return false;
    }
    slot.drop();
    // Publishing ends first, so that no table's old identity can make a write fail.
    publication.drop();
    return keepTruncatedRows(Set.of()).settled() && coverage.release(new TableSelection(List.of()));
  }

  @Override
  public TruncatedRows.Keeping keepTruncatedRows(Set<Long> tables) {
    return new TruncateTriggers(database, name).keep(tables);
  }

  @Override
  public Map<Long, String> obstaclesToStreams(Set<Long> tables) {
    return catalog.obstaclesToStreams(tables);
  }
}
