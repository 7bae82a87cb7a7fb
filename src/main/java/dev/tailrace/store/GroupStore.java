package dev.tailrace.store;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.tailrace.postgres.Sql;
import java.util.List;
import java.util.Optional;

/// The groups in the home database. Dropping one drops its backlog and its dead letters.
public final class GroupStore {

  private final Sql sql;

  private final Home home;

  GroupStore(Home home) {
    this.home = home;
    this.sql = home.database().sql();
  }

  public List<StoredGroup> all() {
    return sql.list(
        "SELECT name, source, definition::text, from_file, paused FROM tailrace.groups ORDER BY name",
        row ->
            new StoredGroup(
                row.getString(0),
                row.getString(1),
                JsonText.parse(row.getString(2)),
                row.getBoolean(3),
                row.getBoolean(4)));
  }

  public Optional<String> sourceOf(String name) {
    return sql.find(
        "SELECT source FROM tailrace.groups WHERE name = $1", row -> row.getString(0), name);
  }

  /// Adds or replaces some groups of one source, all or none.
  public void save(List<StoredGroup> groups) {
    ArrayNode rows = JsonNodeFactory.instance.arrayNode();
    for (StoredGroup group : groups) {
      rows.addObject()
          .put("name", group.name())
          .put("source", group.source())
          .put("from_file", group.fromFile())
          .put("paused", group.paused())
          .set("definition", group.definition());
    }
    home.asOwnerOf(groups.getFirst().source())
        .execute(
            """
            INSERT INTO tailrace.groups (name, source, definition, from_file, paused)
            SELECT name, source, definition, from_file, paused
            FROM jsonb_populate_recordset(NULL::tailrace.groups, $1::text::jsonb)
            ON CONFLICT (name) DO UPDATE
            SET source = excluded.source, definition = excluded.definition, paused = excluded.paused
            """,
            rows.toString());
  }

  /// @param consumer the name of its checkpoint
  public void drop(StoredGroup group, String consumer) {
    home.asOwnerOf(group.source())
        .execute(
            """
            WITH checkpoint AS (DELETE FROM tailrace.checkpoints WHERE source = $2 AND consumer = $3),
                 subscribed AS (DELETE FROM tailrace.subscriptions WHERE source = $2 AND consumer = $3),
                 selected AS (DELETE FROM tailrace.selections WHERE source = $2 AND consumer = $3)
            DELETE FROM tailrace.groups WHERE name = $1
            """,
            group.name(),
            group.source(),
            consumer);
  }
}
