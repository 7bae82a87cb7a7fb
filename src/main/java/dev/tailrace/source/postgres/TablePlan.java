package dev.tailrace.source.postgres;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.TableName;
import dev.tailrace.source.postgres.Catalog.Member;
import dev.tailrace.source.postgres.ReplicaIdentity.Verdict;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/// What has to be done so that one table can be published without harm.
///
/// @param record what to remember before anything is changed
/// @param identities the identity to give to the table or to a partition
/// @param omitted what has happened to its rows that the log does not tell, or empty
/// @param obstacle why the table cannot be published, and the mend
record TablePlan(
    CapturedTable record,
    List<Member> members,
    Map<Member, String> identities,
    String omitted,
    boolean rowsMoved,
    @Nullable Obstacle obstacle,
    List<String> warnings) {

  record Obstacle(String cause, String mend) {}

  /// @param members the table, then its partitions
  static TablePlan of(TableName selectedAs, List<Member> members, @Nullable CapturedTable known) {
    Member root = members.getFirst();
    long membership = known == null ? 0 : known.membership();
    var undo = new HashMap<>(known == null ? Map.<String, String>of() : known.undo());
    var identities = new LinkedHashMap<Member, String>();
    var warnings = new ArrayList<String>();
    Obstacle obstacle = null;

    for (Member member : members) {
      String id = Long.toString(member.id());
      if (member.unlogged() != null) {
        warnings.add(
            "Changes to %s are not sent as changes to %s: a child table, and an unlogged or foreign partition, is not in its log.\nAdd a child table to the group by its own name, and run ALTER TABLE … SET LOGGED; on an unlogged partition."
                .formatted(member.unlogged(), root.name()));
      }
      switch (ReplicaIdentity.judge(member, undo.get(id), membership != 0)) {
        case Verdict.Keep _ -> {}
        case Verdict.Replace _ when !member.owned() -> obstacle = notOwned(member);
        case Verdict.Replace(String identity) -> {
          identities.put(member, identity);
          undo.putIfAbsent(id, member.identity());
        }
        case Verdict.Partial(String why) ->
            warnings.add(
                "Old values of %s are marked unavailable, because %s.\nFor whole old rows, remove that cause and run ALTER TABLE %1$s REPLICA IDENTITY FULL;"
                    .formatted(member.name(), why));
        case Verdict.Unusable(String why, String mend) ->
            obstacle =
                new Obstacle(
                    "UPDATE and DELETE fail on %s once it is published: %s"
                        .formatted(member.name(), why),
                    mend);
      }
    }
    if (root.partitioned() && root.primaryKey().isEmpty()) {
      obstacle =
          new Obstacle(
              root.name()
                  + " is partitioned and has no primary key, so UPDATE and DELETE would fail on a new partition",
              "Give it a primary key: ALTER TABLE " + root.name() + " ADD PRIMARY KEY (…);");
    }
    if (!root.owned() && membership == 0) {
      obstacle = notOwned(root);
    }
    List<String> key = key(root, known);
    var facts = new TableFacts(members, key, known);
    var record =
        new CapturedTable(
            root.id(), selectedAs, root.name(), key, membership, Map.copyOf(undo), facts.facts());
    return new TablePlan(
        record, members, identities, facts.omitted(), facts.rowsMoved(), obstacle, warnings);
  }

  static boolean hadIndexAsKey(CapturedTable table) {
    return ReplicaIdentity.isIndex(table.undo().getOrDefault(Long.toString(table.id()), ""));
  }

  boolean isCaptured() {
    return record.membership() != 0;
  }

  TableName name() {
    return members.getFirst().name();
  }

  /// Without a primary key, the index that was the identity before `FULL` stays the key.
  private static List<String> key(Member root, @Nullable CapturedTable known) {
    if (!root.primaryKey().isEmpty()) {
      return root.primaryKey();
    }
    return known != null && hadIndexAsKey(known) && root.isFull()
        ? known.key()
        : root.identityKey();
  }

  private static Obstacle notOwned(Member member) {
    return new Obstacle(
        "only the owner of " + member.name() + " may publish it and set its replica identity",
        "Run " + member.grant());
  }
}
