package dev.tailrace.source.postgres;

import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sql;
import dev.tailrace.source.postgres.Catalog.Member;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/// All that a DBA has to run for a [BorrowedSlot]. What is there already is left out or is harmless
/// to repeat.
final class SetUpScript {
  private final List<String> lines = new ArrayList<>();

  /// Publishing a table that has no identity would make the application's updates fail.
  static Optional<String> neededIdentity(Member table) {
    return table.isFull() || !table.identityKey().isEmpty()
        ? Optional.empty()
        : Optional.of(full(table));
  }

  static String createSlot(String name, int version) {
    return "SELECT pg_create_logical_replication_slot(%s, 'pgoutput'%s);"
        .formatted(Sql.literal(name), version >= 17 ? ", failover => true" : "");
  }

  /// For when the role cannot log in yet, so that nothing is known of the server or its tables.
  static String beforeLogin(String role, BorrowedSlot names) {
    return """
    CREATE ROLE %1$s LOGIN; -- Unless it exists. Then set its password: \\password %1$s
    ALTER ROLE %1$s REPLICATION; -- On RDS and Aurora: GRANT rds_replication TO %1$s;
    -- Then run tailrace doctor again, for the grants, %2$s.\
    """
        .formatted(TableName.quote(role), names);
  }

  void add(String line) {
    lines.add(line);
  }

  void grant(String role, List<List<Member>> tables) {
    List<TableName> names = tables.stream().map(members -> members.getFirst().name()).toList();
    names.stream()
        .map(TableName::schema)
        .distinct()
        .forEach(schema ->
            add(
                "GRANT USAGE ON SCHEMA %s TO %s;"
                    .formatted(TableName.quote(schema), TableName.quote(role))));
    names.forEach(
        name -> add("GRANT SELECT ON %s TO %s;".formatted(name.quoted(), TableName.quote(role))));
  }

  void identities(List<List<Member>> tables) {
    List<Member> members = tables.stream().flatMap(List::stream).distinct().toList();
    members.forEach(member -> neededIdentity(member).ifPresent(this::add));
    List<Member> optional =
        members.stream()
            .filter(member -> !member.identityKey().isEmpty() && member.clash() == null)
            .toList();
    if (!optional.isEmpty()) {
      add("-- Optional, for whole old rows and for streams. Each locks its table for an instant.");
      optional.forEach(member -> add("-- " + full(member).replaceAll("\\R", "\n-- ")));
    }
  }

  void createPublication(String name, List<List<Member>> tables) {
    String list =
        tables.stream()
            .map(members -> members.getFirst().name().quoted())
            .collect(Collectors.joining(", "));
    add(
        "CREATE PUBLICATION %s%s WITH (publish_via_partition_root = true);"
            .formatted(TableName.quote(name), list.isEmpty() ? "" : " FOR TABLE " + list));
  }

  void extend(BorrowedPublication publication, List<List<Member>> tables) {
    Set<Long> published = publication.tables().keySet();
    Set<Long> split = publication.splitTables().keySet();
    tables.stream()
        .map(List::getFirst)
        .filter(table -> !published.contains(table.id()) && !split.contains(table.id()))
        .forEach(table -> add(publication.add(table.name())));
  }

  @Override
  public String toString() {
    return String.join("\n", lines);
  }

  private static String full(Member table) {
    return "ALTER TABLE " + table.name().quoted() + " REPLICA IDENTITY FULL;";
  }
}
