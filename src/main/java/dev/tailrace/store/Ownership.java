package dev.tailrace.store;

import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.postgres.Sql;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.mutiny.sqlclient.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The right to write one source's progress, until someone else claims it. Each write is one
/// statement that locks the source's row and checks the fence, so a deposed owner changes nothing.
public final class Ownership {

  static final String FENCED = "name = $1 AND fence = $2";
  static final String LOCK_SOURCE =
      "WITH owner AS (SELECT name FROM tailrace.sources WHERE " + FENCED + " FOR SHARE)";

  /// Ends an insert of consumers' checkpoints.
  static final String ONLY_FORWARD =
      """
      ON CONFLICT (source, consumer) DO UPDATE
      SET commit_position = excluded.commit_position, ordinal = excluded.ordinal, latest_commit_micros = excluded.latest_commit_micros
      WHERE (excluded.commit_position, excluded.ordinal) >= (checkpoints.commit_position, checkpoints.ordinal)
      """;

  private final Sql sql;
  private final StoredSource source;

  Ownership(Sql sql, StoredSource source) {
    this.sql = sql;
    this.source = source;
  }

  /// The source as it was when it was claimed.
  public StoredSource source() {
    return source;
  }

  public Map<String, Checkpoint> consumers() {
    return sql
        .list(
            "SELECT * FROM tailrace.checkpoints WHERE source = $1",
            row ->
                Map.entry(row.getString("consumer"), SourceStore.checkpoint(source.epoch(), row)),
            source.name())
        .stream()
        .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /// @param consumers those that are ahead of the source's checkpoint, and have moved
  public void checkpoint(StoredSource.Progress progress, Map<String, Checkpoint> consumers) {
    var rows = new JsonArray();
    consumers.forEach((name, at) ->
        rows.add(
            JsonObject.of(
                "consumer", name,
                "commit_position", at.position().commit(),
                "ordinal", at.position().ordinal(),
                "latest_commit_micros", at.latestCommitMicros())));
    Checkpoint checkpoint = progress.checkpoint();
    write(
        """
        WITH owner AS (
          UPDATE tailrace.sources
          SET history = $3, commit_position = $4, ordinal = $5, latest_commit_micros = $6,
              checkpointed_at = now()
          WHERE %s RETURNING name),
        saved AS (
          INSERT INTO tailrace.checkpoints
          SELECT name, c.consumer, c.commit_position, c.ordinal, c.latest_commit_micros
          FROM owner, jsonb_populate_recordset(NULL::tailrace.checkpoints, $7) c
          %s)
        SELECT name FROM owner
        """
            .formatted(FENCED, ONLY_FORWARD),
        progress.history(),
        checkpoint.position().commit(),
        checkpoint.position().ordinal(),
        checkpoint.latestCommitMicros(),
        rows);
  }

  public void stop(String reason) {
    write(
        "UPDATE tailrace.sources SET stopped_because = $3 WHERE " + FENCED + " RETURNING name",
        reason);
  }

  public void saveTables(List<CapturedTable> tables) {
    var rows = new JsonArray();
    for (CapturedTable table : tables) {
      rows.add(
          JsonObject.of(
              "id",
              table.id(),
              "schema_name",
              table.name().schema(),
              "table_name",
              table.name().table(),
              "key_columns",
              table.key(),
              "membership",
              table.membership(),
              "undo",
              table.undo(),
              "facts",
              table.facts(),
              "present_schema",
              table.presentName().schema(),
              "present_table",
              table.presentName().table()));
    }
    write(
        LOCK_SOURCE
            + """
            , saved AS (
              INSERT INTO tailrace.captured_tables
              SELECT name, t.id, t.schema_name, t.table_name, t.key_columns, t.membership, t.undo, t.facts,
                     t.present_schema, t.present_table
              FROM owner, jsonb_populate_recordset(NULL::tailrace.captured_tables, $3) t
              ON CONFLICT (source, id) DO UPDATE
              SET schema_name = excluded.schema_name, table_name = excluded.table_name,
                  key_columns = excluded.key_columns, membership = excluded.membership,
                  undo = excluded.undo, facts = excluded.facts,
                  present_schema = excluded.present_schema, present_table = excluded.present_table)
            SELECT name FROM owner
            """,
        rows);
  }

  public void forgetTables(List<CapturedTable> tables) {
    Object ids = tables.stream().map(CapturedTable::id).toArray(Long[]::new);
    write(
        LOCK_SOURCE
            + """
            , gone AS (
              DELETE FROM tailrace.captured_tables USING owner WHERE source = name AND id = ANY ($3))
            SELECT name FROM owner
            """,
        ids);
  }

  public Subscriptions subscriptions() {
    return new Subscriptions(sql, this);
  }

  /// @param statement gives a row unless the fence has moved
  Row write(String statement, @Nullable Object... values) {
    var all = new ArrayList<@Nullable Object>(List.of(source.name(), source.fence()));
    all.addAll(Arrays.asList(values));
    return sql.find(statement, row -> row, all.toArray())
        .orElseThrow(() ->
            Failure.passing("Another replica has taken over the source " + source.name() + "."));
  }
}
