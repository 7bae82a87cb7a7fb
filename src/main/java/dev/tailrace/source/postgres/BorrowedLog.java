package dev.tailrace.source.postgres;

import dev.tailrace.change.Finding;
import dev.tailrace.change.TableName;
import dev.tailrace.change.TableSelection;
import dev.tailrace.postgres.Database;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.source.SourceLog.Coverage;
import dev.tailrace.source.TableRegistry;
import dev.tailrace.source.TruncatedRows;
import dev.tailrace.source.postgres.Catalog.Member;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jboss.logging.Logger;

/// A slot and a publication that someone else has made. Nothing here creates, alters or drops
/// anything in the source: where that is needed, the message gives the statement.
final class BorrowedLog extends SlotLog {
  private static final Logger LOG = Logger.getLogger(BorrowedLog.class);

  private final BorrowedSlot names;
  private final BorrowedPublication publication;
  private final BorrowedTables tables;

  BorrowedLog(Database database, BorrowedSlot names, TableRegistry registry) {
    super(database, names.slot(), names.publication(), registry);
    this.names = names;
    this.publication = new BorrowedPublication(database, names.publication());
    this.tables = new BorrowedTables(database, catalog, publication, registry);
  }

  @Override
  public void checkRoom() {
    checkReplication();
    publication.check();
    checkSlot();
  }

  @Override
  public void checkTables(TableSelection selection, boolean strict) {
    tables.check(selection, strict);
  }

  @Override
  public void requireUnread() {
    if (slot.isRead()) {
      throw database.errors().passing(stillRead());
    }
  }

  @Override
  public Start open() {
    publication.check();
    checkSlot();
    return start();
  }

  @Override
  boolean isPublishing() {
    return publication.isWhole();
  }

  @Override
  public List<Finding> examine(TableSelection selection) {
    var findings = new ArrayList<>(Finding.of(this::checkReplication));
    findings.addAll(Finding.of(publication::check));
    findings.addAll(Finding.of(this::checkSlot));
    findings.addAll(tables.examine(selection));
    if (!findings.isEmpty()) {
      findings.add(
          Finding.advice(
              "A DBA can set up " + database.url() + " with this script, a statement at a time:",
              script(selection)));
    }
    if (isReadByAnother()) {
      findings.add(new Finding(false, database.url() + ": " + stillRead() + "."));
    }
    findings.addAll(Examination.server(database, names.slot()));
    return findings;
  }

  @Override
  public Coverage cover(TableSelection selection) {
    verifyPublication();
    return tables.follow(selection);
  }

  @Override
  public boolean release(TableSelection selection) {
    tables.forgetAllBut(selection);
    return true;
  }

  @Override
  public boolean drop() {
    LOG.warnf(
        "%s still has %s, which Tailrace did not make. The slot keeps the log until it is read. If nothing needs it, run SELECT pg_drop_replication_slot('%s');",
        database.url(), names, names.slot());
    return true;
  }

  /// That takes a trigger, so a TRUNCATE makes a stream stale instead.
  @Override
  public TruncatedRows.Keeping keepTruncatedRows(Set<Long> ids) {
    return new TruncatedRows.Keeping("", true);
  }

  @Override
  public Map<Long, String> obstaclesToStreams(Set<Long> ids) {
    var obstacles = new HashMap<>(catalog.obstaclesToStreams(ids));
    publication
        .tables()
        .forEach((id, published) -> {
          if (ids.contains(id) && published.limit() != null) {
            obstacles.put(
                id, "the publication " + names.publication() + " sends only " + published.limit());
          }
        });
    return obstacles;
  }

  private String stillRead() {
    return "another reader has the slot %s. If that is Debezium, stop its connector. Tailrace then reads on from where it stopped"
        .formatted(names.slot());
  }

  private boolean isReadByAnother() {
    return database
        .sql()
        .row(
            """
            SELECT EXISTS (SELECT FROM pg_replication_slots JOIN pg_stat_activity ON pid = active_pid
                           WHERE slot_name = $1 AND NOT starts_with(application_name, $2))
            """,
            names.slot(),
            Sessions.NAME_PREFIX)
        .getBoolean(0);
  }

  private void checkSlot() {
    String create = SetUpScript.createSlot(names.slot(), Catalog.version(database));
    String unfit =
        database
            .sql()
            .find(
                """
                SELECT CASE WHEN slot_type <> 'logical' THEN 'is a physical one'
                            WHEN database <> current_database() THEN 'belongs to the database ' || database
                            WHEN plugin <> 'pgoutput' THEN 'uses the plug-in ' || plugin || ', and Tailrace reads only pgoutput'
                            WHEN two_phase THEN 'sends prepared transactions before they commit'
                            WHEN temporary THEN 'is temporary'
                            WHEN wal_status = 'lost' THEN 'has been invalidated'
                            ELSE '' END
                FROM pg_replication_slots WHERE slot_name = $1
                """,
                row -> row.getString(0),
                names.slot())
            .orElseThrow(() ->
                database
                    .errors()
                    .invalid(
                        "the slot " + names.slot() + " does not exist",
                        "Correct the source's slot, or, once the publication exists, have a DBA run "
                            + create));
    if (!unfit.isEmpty()) {
      throw database
          .errors()
          .invalid(
              "the slot " + names.slot() + " " + unfit,
              "Correct the source's url or slot. Or give up what the slot holds, and have a DBA run SELECT pg_drop_replication_slot('%s'); %s"
                  .formatted(names.slot(), create));
    }
  }

  private String script(TableSelection selection) {
    String role = database.url().user();
    List<List<Member>> selected = tables.selected(selection);
    var script = new SetUpScript();
    script.add(Platform.of(database).grantReplication(role));
    script.grant(role, selected);
    script.identities(selected);
    if (publication.state().orElse(null) instanceof BorrowedPublication.State state) {
      if (!state.omitted().isEmpty()) {
        script.add(
            "ALTER PUBLICATION %s SET (%s);"
                .formatted(TableName.quote(names.publication()), Publication.EVERY_OPERATION));
      }
      script.extend(publication, selected);
    } else {
      script.createPublication(names.publication(), selected);
    }
    if (!slot.exists()) {
      script.add(
          "-- Last, because a slot cannot be read through a publication that is newer than its changes.");
      script.add(SetUpScript.createSlot(names.slot(), Catalog.version(database)));
    }
    return script.toString();
  }
}
