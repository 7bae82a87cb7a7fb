-- A polled source's log. Commits are numbered from 1, with no holes.
CREATE TABLE tailrace.poll_logs (
  source text PRIMARY KEY REFERENCES tailrace.sources ON DELETE CASCADE,
  head bigint NOT NULL DEFAULT 0,
  -- The time of the last commit, which never steps back.
  micros bigint NOT NULL DEFAULT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint
);

-- What one poll of one table has found, or a snapshot's mark.
CREATE TABLE tailrace.poll_commits (
  source text REFERENCES tailrace.poll_logs ON DELETE CASCADE,
  commit bigint,
  micros bigint NOT NULL,
  changes bigint NOT NULL,
  bytes bigint NOT NULL,
  layout jsonb,
  -- The layout of its deletes, where that is another.
  former_layout jsonb,
  mark text,
  PRIMARY KEY (source, commit)
);

-- Neither this nor polled_rows has a foreign key, which would cost a look-up for each row.
CREATE TABLE tailrace.poll_changes (
  source text COLLATE "C",
  commit bigint,
  ordinal bigint,
  -- As array_send gives a row's cells.
  before bytea,
  after bytea,
  PRIMARY KEY (source, commit, ordinal)
);

CREATE TABLE tailrace.polled_tables (
  id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  source text NOT NULL REFERENCES tailrace.poll_logs ON DELETE CASCADE,
  schema_name text NOT NULL,
  table_name text NOT NULL,
  -- Null until the first poll has succeeded.
  layout jsonb,
  row_count bigint NOT NULL DEFAULT 0,
  row_security boolean NOT NULL DEFAULT false,
  polls bigint NOT NULL DEFAULT 0,
  tried_at timestamptz,
  polled_at timestamptz,
  problem text,
  UNIQUE (source, schema_name, table_name)
);

-- The last version of each polled table.
CREATE TABLE tailrace.polled_rows (
  -- A hash of the key, or else of all the cells.
  identity uuid,
  polled int,
  -- Numbers the equal rows of a keyless table.
  copy int,
  size int NOT NULL,
  cells bytea[] NOT NULL,
  PRIMARY KEY (polled, identity, copy)
);

-- The log's row stays locked, so commits become visible in the order of their numbers.
CREATE FUNCTION tailrace.add_poll_commit(
  source_name text, changes bigint, bytes bigint, layout jsonb, former_layout jsonb, mark text) RETURNS bigint
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  WITH log AS (
    UPDATE tailrace.poll_logs
    SET head = head + 1, micros = greatest(micros + 1, (extract(epoch FROM clock_timestamp()) * 1e6)::bigint)
    WHERE source = source_name RETURNING *)
  INSERT INTO tailrace.poll_commits
  SELECT source, head, micros, changes, bytes, layout, former_layout, mark FROM log RETURNING commit
$$;

-- Makes the rows of pg_temp.fresh a table's version, and logs how they differ from the last one.
-- It is one statement, so a client that freezes holds no lock.
--   seen:      the table's count of polls before these rows were read
--   continues: whether old and new rows can be matched. If not, all are deleted and inserted.
--   origins:   if the columns have moved, the old place of each, or 0 for one that is new
CREATE FUNCTION tailrace.store_poll(
  table_number int, seen bigint, instance uuid, next_layout jsonb, continues boolean, origins int[],
  next_count bigint, secured boolean) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET work_mem = '64MB' SET enable_mergejoin = off AS $$
DECLARE
  t tailrace.polled_tables;
  total bigint;
  total_bytes bigint;
  number bigint;
BEGIN
  SELECT * INTO t FROM tailrace.polled_tables WHERE id = table_number AND polls = seen FOR UPDATE;
  IF NOT FOUND THEN
    RETURN;
  END IF;
  IF t.layout <> next_layout THEN
    -- A snapshot's scan holds this lock shared.
    PERFORM pg_advisory_xact_lock(hashtext('tailrace.polled_tables'), t.id);
  END IF;
  IF origins IS NOT NULL THEN
    UPDATE tailrace.polled_rows
    SET cells = ARRAY(SELECT cells[origin] FROM unnest(origins) WITH ORDINALITY o (origin, n) ORDER BY n)
    WHERE polled = t.id;
  END IF;

  IF t.layout IS NULL THEN
    INSERT INTO tailrace.polled_rows SELECT identity, t.id, copy, size, cells FROM pg_temp.fresh ORDER BY identity;
  ELSE
    -- Arrays are equal where both hold null.
    CREATE TEMP TABLE delta ON COMMIT DROP AS
    SELECT o.address, n.identity, n.copy, n.place, n.size, coalesce(o.size, 0)::bigint + coalesce(n.size, 0) AS bytes,
           o.cells AS before, n.cells AS after
    FROM (SELECT ctid AS address, * FROM tailrace.polled_rows WHERE polled = t.id) o
    FULL JOIN pg_temp.fresh n ON n.identity = o.identity AND n.copy = CASE WHEN continues THEN o.copy ELSE -o.copy END
    WHERE o.cells IS DISTINCT FROM n.cells;
    SELECT count(*), sum(bytes) INTO total, total_bytes FROM pg_temp.delta;
    IF total > 0 THEN
      -- By address, so that no plan rests on the statistics of a table that all versions share.
      DELETE FROM tailrace.polled_rows WHERE ctid = ANY (ARRAY(SELECT address FROM pg_temp.delta WHERE before IS NOT NULL));
      INSERT INTO tailrace.polled_rows SELECT identity, t.id, copy, size, after FROM pg_temp.delta WHERE after IS NOT NULL;
      number := tailrace.add_poll_commit(
        t.source, total, total_bytes, next_layout, CASE WHEN NOT continues THEN t.layout END, NULL);
      -- Deletes, updates, then inserts: a unique value is mostly free before it is taken again.
      INSERT INTO tailrace.poll_changes
      SELECT t.source, number, row_number() OVER (ORDER BY after IS NOT NULL, before IS NULL, place),
             array_send(before), array_send(after)
      FROM pg_temp.delta;
    END IF;
  END IF;

  UPDATE tailrace.polled_tables
  SET layout = next_layout, row_count = next_count, row_security = secured, polls = polls + 1,
      tried_at = clock_timestamp(), polled_at = clock_timestamp(), problem = NULL
  WHERE id = t.id;
  PERFORM tailrace.require_owner(t.source, instance);
END
$$;
