package dev.tailrace.store;

import com.fasterxml.jackson.databind.JsonNode;
import dev.tailrace.change.CapturedTable;
import dev.tailrace.change.Checkpoint;
import dev.tailrace.change.Failure;
import dev.tailrace.change.Position;
import dev.tailrace.change.TableName;
import dev.tailrace.postgres.Sessions;
import dev.tailrace.postgres.Sql;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.mutiny.sqlclient.Row;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// The sources in the home database. Progress is written only through an [Ownership].
public final class SourceStore {

  private final Sql sql;
  private final Home home;

  SourceStore(Home home) {
    this.home = home;
    this.sql = home.database().sql();
  }

  public Lease lease() {
    return home.lease();
  }

  public List<StoredSource> all() {
    return sql.list("SELECT * FROM tailrace.sources ORDER BY name", SourceStore::source);
  }

  public Optional<StoredSource> find(String name) {
    return sql.find("SELECT * FROM tailrace.sources WHERE name = $1", SourceStore::source, name);
  }

  /// Adds a source, unless it is there.
  ///
  /// @param file see [StoredSource#file]
  public StoredSource register(
      String name,
      URI address,
      String logName,
      @Nullable JsonNode definition,
      String file,
      @Nullable UUID owner) {
    sql.execute(
"""
INSERT INTO tailrace.sources (name, address, log_name, definition, file, run_by)
        VALUES ($1, $2, $3, $4::text::jsonb, $5, $6) ON CONFLICT DO NOTHING
""",
        name,
        address.toString(),
        logName,
        definition == null ? null : definition.toString(),
        file,
        owner);
    return find(name).orElseThrow();
  }

  /// Its groups, checkpoints and tables go with it.
  public void drop(String name) {
    home.asOwnerOf(name).execute("DELETE FROM tailrace.sources WHERE name = $1", name);
  }

  /// Lets a source that has stopped at a gap go on from whatever its log still holds, in a new
  /// epoch.
  ///
  /// @return false if no such source has stopped
  public boolean recover(String name, boolean resnapshot) {
    return sql.find(
"""
WITH recovered AS (
  UPDATE tailrace.sources
  SET epoch = epoch + 1, fence = fence + 1, history = NULL, commit_position = NULL, ordinal = NULL,
      latest_commit_micros = NULL, checkpointed_at = NULL, stopped_because = NULL, resnapshot = resnapshot OR $2
  WHERE name = $1 AND stopped_because IS NOT NULL RETURNING name),
checkpoints AS (DELETE FROM tailrace.checkpoints USING recovered WHERE source = name),
streams AS (UPDATE tailrace.tracked_tables SET broken_because = 'its source has had a gap'
                          FROM recovered WHERE source = name AND broken_because IS NULL),
            -- A database that was restored from a dump has the same tables under new numbers.
selections AS (DELETE FROM tailrace.selections USING recovered WHERE source = name),
tables AS (UPDATE tailrace.captured_tables SET membership = 0 FROM recovered WHERE source = name)
SELECT name FROM recovered
""",
            row -> row,
            name,
            resnapshot)
        .isPresent();
  }

  public SnapshotStore snapshots(String source) {
    return new SnapshotStore(sql, home.asOwnerOf(source), source);
  }

  /// Becomes the source's owner. From now on, no earlier owner can write.
  public Ownership claim(String name) {
    return sql.find(
            "UPDATE tailrace.sources SET fence = fence + 1 WHERE name = $1 AND run_by = $2 RETURNING *",
            row -> new Ownership(sql, source(row)),
            name,
            Sessions.OWN)
        .orElseThrow(() ->
            Failure.passing(
                "The source "
                    + name
                    + " is gone from the home database, or another replica runs it."));
  }

  public List<CapturedTable> tables(String source) {
    return sql.list(
        "SELECT * FROM tailrace.captured_tables WHERE source = $1", SourceStore::table, source);
  }

  static Checkpoint checkpoint(int epoch, Row row) {
    var position = new Position(epoch, row.getLong("commit_position"), row.getLong("ordinal"));
    return new Checkpoint(position, row.getLong("latest_commit_micros"));
  }

  private static StoredSource source(Row row) {
    int epoch = row.getInteger("epoch");
    String history = row.getString("history");
    return new StoredSource(
        row.getString("name"),
        URI.create(row.getString("address")),
        row.getString("log_name"),
        row.getJsonObject("definition") instanceof JsonObject definition
            ? JsonText.parse(definition.encode())
            : null,
        row.getLong("fence"),
        epoch,
        history == null ? null : new StoredSource.Progress(history, checkpoint(epoch, row)),
        row.getString("stopped_because"),
        row.getString("file"),
        row.getUUID("run_by"),
        row.getUUID("deposed"));
  }

  private static CapturedTable table(Row row) {
    JsonArray key = row.getJsonArray("key_columns");

    return new CapturedTable(
        row.getLong("id"),
        new TableName(row.getString("schema_name"), row.getString("table_name")),
        new TableName(row.getString("present_schema"), row.getString("present_table")),
        key.stream().map(String.class::cast).toList(),
        row.getLong("membership"),
        texts(row.getJsonObject("undo")),
        texts(row.getJsonObject("facts")));
  }

  static Map<String, String> texts(JsonObject object) {
    return object.stream()
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> (String) entry.getValue()));
  }
}
