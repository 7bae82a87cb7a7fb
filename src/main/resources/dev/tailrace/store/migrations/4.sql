-- How far each source's changes have been written for streams.
CREATE TABLE tailrace.feeds (
  source text PRIMARY KEY REFERENCES tailrace.sources ON DELETE CASCADE,
  -- The number of the last change row, and of the last one of a whole transaction. Readers stop at head.
  written bigint NOT NULL DEFAULT 0,
  head bigint NOT NULL DEFAULT 0,
  -- The place in the log of the last change that was written.
  epoch int NOT NULL DEFAULT 0,
  commit_position bigint NOT NULL DEFAULT 0,
  ordinal bigint NOT NULL DEFAULT 0,
  commit_micros bigint NOT NULL DEFAULT 0,
  bytes bigint NOT NULL DEFAULT 0
);

-- A table whose changes are kept for its streams.
CREATE TABLE tailrace.tracked_tables (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source text NOT NULL,
  table_id bigint NOT NULL,
  -- The name that it is captured under.
  schema_name text NOT NULL,
  table_name text NOT NULL,
  -- Whether it is in the home database, so that its types' names mean the same here.
  at_home boolean NOT NULL,
  -- Its columns and key, which the cells of all its change rows follow. See stream/Layout.java.
  layout jsonb NOT NULL,
  layout_version int NOT NULL DEFAULT 1,
  -- Change rows up to this one are gone, and nothing is known of the time before pruned_at.
  pruned bigint NOT NULL,
  pruned_at timestamptz NOT NULL,
  -- Transactions that commit up to here are from before it was tracked.
  since_commit bigint NOT NULL,
  -- The change row after which its latest snapshot began.
  snapshot_from bigint NOT NULL DEFAULT 0,
  -- The commit in which the rows of a coming TRUNCATE have been written.
  truncate_commit bigint NOT NULL DEFAULT 0,
  -- Set once changes have been missed, which makes its streams stale.
  broken_because text
);
CREATE UNIQUE INDEX ON tailrace.tracked_tables (source, table_id) WHERE broken_because IS NULL;

-- Values are kept as text, so that no type, constraint or DDL of the source can stop the writer.
CREATE TABLE tailrace.changes_log (
  seq bigint NOT NULL,
  committed_at timestamptz NOT NULL,
  tracked int NOT NULL,
  -- What it counts against the budget.
  bytes int NOT NULL,
  row_id uuid NOT NULL,
  -- A row as a snapshot found it, which is no change.
  scanned boolean NOT NULL,
  old text[],
  new text[],
  PRIMARY KEY (tracked, seq)
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_cost_delay = 0);

-- The ids of rows that cannot be worked out from their key. See stream/RowIds.java.
CREATE TABLE tailrace.row_ids (
  tracked int NOT NULL,
  identity uuid NOT NULL,
  row_id uuid NOT NULL,
  mark bigint NOT NULL,
  PRIMARY KEY (tracked, identity, row_id)
);
CREATE INDEX ON tailrace.row_ids (tracked, mark) WHERE row_id = '00000000-0000-0000-0000-000000000000';

CREATE TABLE tailrace.streams (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  relation regclass NOT NULL UNIQUE,
  -- The view that a change of columns has replaced, which a statement under way may still name.
  former oid,
  select_list text NOT NULL DEFAULT '',
  tracked int NOT NULL REFERENCES tailrace.tracked_tables,
  append_only boolean NOT NULL,
  shows_initial boolean NOT NULL,
  -- It never shows a change row up to this one.
  began bigint NOT NULL,
  -- The offset: the last change row that has been consumed, and when it was committed.
  consumed bigint NOT NULL,
  consumed_commit timestamptz NOT NULL,
  -- Until it is first consumed, it shows the rows that the change rows after this one leave at its offset.
  initial_from bigint,
  consumed_at timestamptz NOT NULL DEFAULT now(),
  stale_after interval NOT NULL CHECK (stale_after > '0'),
  stale_because text,
  created_on timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON tailrace.streams (tracked);

-- Streams' former views, which stay for as long as other views depend on them.
CREATE TABLE tailrace.stand_ins (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, relation regclass NOT NULL);

-- Each stream's state. Time counts against a stream only while it has changes to consume.
CREATE VIEW tailrace.stream_states AS
SELECT s.*, t.source, t.table_id, t.schema_name, t.table_name, t.layout_version, t.pruned, t.pruned_at, f.head,
       coalesce(s.stale_because, t.broken_because) AS invalid_reason,
       greatest(s.consumed_at, coalesce(oldest.committed_at, now())) + s.stale_after AS stale_at,
       coalesce(oldest.seq <= f.head, false) AS has_data
FROM tailrace.streams s
JOIN tailrace.tracked_tables t ON t.id = s.tracked
LEFT JOIN tailrace.feeds f ON f.source = t.source
LEFT JOIN LATERAL (
  SELECT seq, committed_at FROM tailrace.changes_log c
  WHERE c.tracked = s.tracked AND c.seq > coalesce(s.initial_from, s.consumed) AND (NOT c.scanned OR s.initial_from IS NOT NULL)
  ORDER BY c.seq LIMIT 1) oldest ON true;

CREATE VIEW tailrace.stream_list WITH (security_barrier) AS
SELECT s.created_on, v.relname::text AS name, current_database()::text AS database_name, n.nspname::text AS schema_name,
       pg_get_userbyid(v.relowner)::text AS owner, obj_description(v.oid, 'pg_class') AS comment,
       format('%I.%I.%I', s.source, coalesce(c.present_schema, s.schema_name), coalesce(c.present_table, s.table_name)) AS table_name,
       'Table' AS source_type, 'DELTA' AS type, s.invalid_reason IS NOT NULL AS stale,
       CASE WHEN s.append_only THEN 'APPEND_ONLY' ELSE 'DEFAULT' END AS mode, s.stale_at AS stale_after,
       coalesce(s.invalid_reason, 'N/A') AS invalid_reason, s.has_data, s.relation
FROM tailrace.stream_states s
JOIN pg_class v ON v.oid = s.relation
JOIN pg_namespace n ON n.oid = v.relnamespace
LEFT JOIN tailrace.captured_tables c ON (c.source, c.id) = (s.source, s.table_id)
WHERE has_table_privilege(v.oid, 'SELECT');

CREATE FUNCTION tailrace.find_row_ids(tracked int, identities uuid[], counts int[], unless_marked bigint)
RETURNS SETOF tailrace.row_ids LANGUAGE sql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
  SELECT found.* FROM unnest(identities, counts) wanted (identity, count), LATERAL (
    SELECT * FROM tailrace.row_ids r
    WHERE r.tracked = $1 AND r.identity = wanted.identity AND r.mark <> unless_marked LIMIT wanted.count) found
$$;

CREATE FUNCTION tailrace.forget_row_ids(tracked int, identities uuid[], ids uuid[])
RETURNS void LANGUAGE sql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
  DELETE FROM tailrace.row_ids WHERE ctid = ANY (ARRAY(
    SELECT (SELECT ctid FROM tailrace.row_ids r WHERE (r.tracked, r.identity, r.row_id) = ($1, gone.identity, gone.id))
    FROM unnest(identities, ids) gone (identity, id)))
$$;

-- The top 20 bits of the advisory locks on a table's windows.
CREATE FUNCTION tailrace.pin_prefix(tracked int) RETURNS bigint LANGUAGE sql IMMUTABLE RETURN 7 << 16 | tracked % 65536;

-- Deletes some of the change rows that no stream needs, and returns their bytes. A transaction that
-- has pinned a window shows where that starts by an advisory lock.
CREATE FUNCTION tailrace.prune(feed text, spared int[], most int) RETURNS bigint
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
  pins bigint[] := ARRAY(SELECT classid::bigint << 32 | objid::bigint FROM pg_locks
                         WHERE locktype = 'advisory' AND objsubid = 1 AND database = (SELECT oid FROM pg_database WHERE datname = current_database()));
  t record;
  gone record;
  freed bigint := 0;
BEGIN
  FOR t IN
    SELECT id, pruned, broken_because IS NOT NULL AS broken, CASE WHEN broken_because IS NULL THEN least(
      (SELECT min(pin & ((1::bigint << 44) - 1)) FROM unnest(pins) pin WHERE pin >> 44 = tailrace.pin_prefix(k.id)),
      (SELECT min(coalesce(initial_from, consumed)) FROM tailrace.streams WHERE tracked = k.id AND stale_because IS NULL),
      (SELECT head FROM tailrace.feeds WHERE source = feed)) ELSE 9223372036854775807 END AS floor
    FROM tailrace.tracked_tables k WHERE source = feed AND id <> ALL (spared)
  LOOP
    WITH deleted AS (
      DELETE FROM tailrace.changes_log WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM tailrace.changes_log WHERE tracked = t.id AND seq > t.pruned AND seq <= t.floor ORDER BY seq LIMIT most))
      RETURNING seq, committed_at, bytes)
    SELECT count(*), max(seq) AS seq, max(committed_at) AS at, sum(bytes) AS bytes INTO gone FROM deleted;
    IF gone.count > 0 THEN
      UPDATE tailrace.tracked_tables SET pruned = gone.seq, pruned_at = greatest(pruned_at, gone.at) WHERE id = t.id;
      DELETE FROM tailrace.row_ids
      WHERE tracked = t.id AND row_id = '00000000-0000-0000-0000-000000000000' AND mark > t.pruned AND mark <= gone.seq;
      freed := freed + gone.bytes;
      most := most - gone.count;
      EXIT WHEN most = 0;
    ELSIF t.broken THEN
      DELETE FROM tailrace.row_ids WHERE tracked = t.id;
      DELETE FROM tailrace.tracked_tables WHERE id = t.id AND NOT EXISTS (SELECT FROM tailrace.streams WHERE tracked = t.id);
    END IF;
  END LOOP;
  UPDATE tailrace.feeds SET bytes = bytes - freed WHERE source = feed AND freed > 0;
  RETURN freed;
END $$;
