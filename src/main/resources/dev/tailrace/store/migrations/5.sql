-- Reading and consuming streams. A transaction's window on stream N is the local setting
-- tailrace.window_N: where it starts, where it ends, and 1 while it shows initial rows.

-- The role on whose behalf a SECURITY DEFINER function runs.
CREATE FUNCTION tailrace.caller() RETURNS name LANGUAGE sql STABLE
RETURN coalesce(nullif(current_setting('role'), 'none'), session_user);

CREATE FUNCTION tailrace.setting(name text) RETURNS text LANGUAGE sql STABLE
RETURN nullif(current_setting('tailrace.' || name, true), '');

CREATE FUNCTION tailrace.stream_id(stream regclass) RETURNS int LANGUAGE plpgsql STABLE AS $$
DECLARE found int := (SELECT id FROM tailrace.streams WHERE relation = stream OR former = stream);
BEGIN
  IF found IS NULL THEN
    RAISE wrong_object_type USING MESSAGE = format('%s is not a stream', stream);
  END IF;
  RETURN found;
END $$;

-- A stream that the caller has a right on, and that can be read in full.
CREATE FUNCTION tailrace.open_stream(stream int, privilege text) RETURNS tailrace.stream_states
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
DECLARE s tailrace.stream_states;
BEGIN
  SELECT * INTO s FROM tailrace.stream_states WHERE id = stream;
  IF NOT FOUND THEN
    RAISE serialization_failure USING MESSAGE = 'the stream is newer than this transaction, or has been dropped';
  ELSIF has_table_privilege(tailrace.caller(), s.relation, privilege) IS NOT TRUE THEN
    RAISE insufficient_privilege USING MESSAGE = format('permission denied for stream %s', s.relation),
      HINT = format('Run GRANT %s ON %s TO %I;', privilege, s.relation, tailrace.caller());
  ELSIF s.invalid_reason IS NOT NULL THEN
    RAISE object_not_in_prerequisite_state USING MESSAGE = format('stream %s is stale: %s', s.relation, s.invalid_reason),
      HINT = 'Make it anew with CREATE OR REPLACE STREAM, and reload what it feeds.';
  ELSIF s.source = ANY (string_to_array(tailrace.setting('behind'), ',')) THEN
    RAISE SQLSTATE 'TR001' USING MESSAGE = format('stream %s is behind its source %s', s.relation, s.source),
      HINT = 'tailrace status says why. Try again in a new transaction.';
  END IF;
  RETURN s;
END $$;

-- The transaction's window, which the first call fixes. The lock keeps its rows from being pruned.
CREATE FUNCTION tailrace.pin(s tailrace.stream_states) RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE pinned bigint[] := tailrace.setting('window_' || s.id);
BEGIN
  IF pinned IS NULL THEN
    pinned := CASE WHEN s.initial_from IS NULL THEN ARRAY[s.consumed, s.head, 0] ELSE ARRAY[s.initial_from, s.consumed, 1] END;
    PERFORM set_config('tailrace.window_' || s.id, pinned::text, true), pg_advisory_xact_lock_shared(tailrace.pin_prefix(s.tracked) << 44 | pinned[1]);
  END IF;
  -- A role can write the setting too.
  IF pinned[1] < greatest(s.pruned, s.began) OR pinned[3] = 1 AND pinned[1] <> s.began OR pinned[3] = 1 AND NOT s.shows_initial OR
     pinned[2] > s.head OR pinned[2] < pinned[1] THEN
    RAISE serialization_failure USING MESSAGE = format('another transaction has consumed stream %s', s.relation);
  END IF;
  RETURN pinned;
END $$;

CREATE TYPE tailrace.net_change AS (cells text[], action text, is_update boolean, row_id text);

-- Compares each row at the start of a window with the same row at its end. A slice is taken of each
-- image so that it is decompressed once, and not for every column.
CREATE FUNCTION tailrace.net_changes(tracked int, after bigint, through bigint, mode text) RETURNS SETOF tailrace.net_change
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off SET work_mem = '32MB' AS $$
DECLARE suffix text := lpad(to_hex(tracked), 8, '0');
BEGIN
  IF mode = 'append_only' THEN
    RETURN QUERY
    SELECT c.new[:], 'INSERT', false, encode(uuid_send(c.row_id), 'hex') || suffix FROM tailrace.changes_log c
    WHERE c.tracked = $1 AND c.seq > after AND c.seq <= through AND c.old IS NULL AND NOT c.scanned ORDER BY c.seq;
    RETURN;
  END IF;
  RETURN QUERY
  SELECT side.cells[:], side.action, r.old IS NOT NULL AND r.new IS NOT NULL, encode(uuid_send(r.row_id), 'hex') || suffix
  FROM (SELECT c.row_id, c.seq, c.new, CASE WHEN mode = 'default' THEN first_value(c.old) OVER life END AS old,
               lead(c.seq) OVER life IS NULL AS last
        FROM tailrace.changes_log c
        WHERE c.tracked = $1 AND c.seq > after AND c.seq <= through AND (mode = 'initial' OR NOT c.scanned)
        WINDOW life AS (PARTITION BY c.row_id ORDER BY c.seq ROWS UNBOUNDED PRECEDING)) r,
       LATERAL (VALUES (r.old, 'DELETE'), (r.new, 'INSERT')) side (cells, action)
  WHERE r.last AND r.old IS DISTINCT FROM r.new AND side.cells IS NOT NULL
  ORDER BY r.seq, side.action COLLATE "C";
END $$;

-- The mark that a stream leaves on a statement. It is declared immutable so that the planner calls
-- it, even for a statement that will read no row.
CREATE FUNCTION tailrace.touch(stream int) RETURNS int LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE touched int[] := coalesce(nullif(current_setting('tailrace.touched', true), ''), '{}');
BEGIN
  IF stream <> ALL (touched) THEN
    PERFORM set_config('tailrace.touched', (touched || stream)::text, true);
  END IF;
  RETURN stream;
END $$;

-- What a stream's view selects from.
CREATE FUNCTION tailrace.read_stream(stream int, layout int) RETURNS SETOF tailrace.net_change
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  s tailrace.stream_states := tailrace.open_stream(stream, 'SELECT');
  pinned bigint[];
BEGIN
  IF tailrace.setting('statement') = 'writing' AND has_table_privilege(tailrace.caller(), s.relation, 'DELETE') THEN
    -- It is about to consume, so it waits for any other consumer before it chooses its window.
    PERFORM FROM tailrace.streams WHERE id = stream FOR NO KEY UPDATE;
    s := tailrace.open_stream(stream, 'SELECT');
  ELSIF tailrace.setting('statement') = 'bare' AND tailrace.setting('consumed_' || stream) IS NULL THEN
    RAISE feature_not_supported USING MESSAGE = format('a procedure that commits has to consume stream %s itself', s.relation),
      HINT = 'Call tailrace.consume before the read.';
  END IF;
  IF s.layout_version <> layout THEN
    RAISE serialization_failure USING MESSAGE = format('the columns of stream %s have changed', s.relation);
  END IF;
  IF s.source = ANY (string_to_array(tailrace.setting('held'), ',')) THEN
    RAISE WARNING 'the budget is spent, so stream % lacks its latest changes until consuming makes room', s.relation;
  END IF;
  EXECUTE 'SELECT tailrace.touch($1)' USING stream;
  pinned := tailrace.pin(s);
  RETURN QUERY SELECT * FROM tailrace.net_changes(s.tracked, pinned[1], pinned[2],
    CASE WHEN pinned[3] = 1 THEN 'initial' WHEN s.append_only THEN 'append_only' ELSE 'default' END);
  -- The rows were read in a later snapshot than the window was checked in.
  PERFORM tailrace.pin(tailrace.open_stream(stream, 'SELECT'));
END $$;

CREATE FUNCTION tailrace.consume(stream regclass) RETURNS void
LANGUAGE plpgsql STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
  s tailrace.stream_states := tailrace.open_stream(tailrace.stream_id(stream), 'DELETE');
  pinned bigint[];
BEGIN
  IF tailrace.setting('consumed_' || s.id) IS NOT NULL THEN
    RETURN;
  END IF;
  -- The view first, as whoever changes its columns does.
  EXECUTE format('SELECT FROM %s LIMIT 0', s.relation);
  PERFORM FROM tailrace.streams WHERE id = s.id FOR NO KEY UPDATE;
  s := tailrace.open_stream(s.id, 'DELETE');
  pinned := tailrace.pin(s);
  IF pinned[1] <> coalesce(s.initial_from, s.consumed) OR (pinned[3] = 1) <> (s.initial_from IS NOT NULL) THEN
    RAISE serialization_failure USING MESSAGE = format('another transaction has consumed stream %s', s.relation),
      HINT = 'Try again. Call tailrace.consume before the read to wait for other consumers instead.';
  END IF;
  UPDATE tailrace.streams SET consumed = greatest(consumed, pinned[2]), initial_from = NULL, consumed_at = now(),
    consumed_commit = coalesce((SELECT committed_at FROM tailrace.changes_log c
                                WHERE c.tracked = s.tracked AND seq > s.consumed AND seq <= pinned[2] AND NOT scanned
                                ORDER BY seq DESC LIMIT 1), consumed_commit)
  WHERE id = s.id;
  PERFORM set_config('tailrace.consumed_' || s.id, 'true', true);
END $$;

-- It may be true of changes that cancel out. Consuming them is what lets them be pruned.
CREATE FUNCTION tailrace.stream_has_data(stream regclass) RETURNS boolean
LANGUAGE plpgsql STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
  s tailrace.stream_states := tailrace.open_stream(tailrace.stream_id(stream), 'SELECT');
  pinned bigint[] := tailrace.setting('window_' || s.id);
BEGIN
  RETURN CASE WHEN pinned IS NULL THEN s.has_data ELSE EXISTS (
    SELECT FROM tailrace.changes_log WHERE tracked = s.tracked AND seq > pinned[1] AND seq <= pinned[2] AND (pinned[3] = 1 OR NOT scanned)) END;
END $$;

-- In nanoseconds since 1970.
CREATE FUNCTION tailrace.stream_timestamp(stream regclass) RETURNS bigint
LANGUAGE sql STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN extract(epoch FROM (tailrace.open_stream(tailrace.stream_id(stream), 'SELECT')).consumed_commit) * 1000000000;

-- The last change row of a table that was committed by a time.
CREATE FUNCTION tailrace.seq_at(tracked int, at timestamptz) RETURNS bigint LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE t record;
BEGIN
  SELECT pruned, pruned_at, head INTO t FROM tailrace.tracked_tables JOIN tailrace.feeds USING (source) WHERE id = tracked;
  IF at < t.pruned_at THEN
    RAISE invalid_parameter_value USING MESSAGE = format('the table''s changes are kept only from %s', t.pruned_at),
      HINT = 'They are kept from the offset of its oldest stream.';
  END IF;
  RETURN least(t.head, (SELECT seq - 1 FROM tailrace.changes_log c WHERE c.tracked = $1 AND seq > t.pruned AND committed_at > at ORDER BY seq LIMIT 1));
END $$;

CREATE FUNCTION tailrace.changes_between(stream regclass, at timestamptz, "end" timestamptz, information text)
RETURNS SETOF tailrace.net_change LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE s tailrace.stream_states := tailrace.open_stream(tailrace.stream_id(stream), 'SELECT');
BEGIN
  information := coalesce(lower(information), CASE WHEN s.append_only THEN 'append_only' ELSE 'default' END);
  IF information <> 'append_only' AND (information <> 'default' OR s.append_only) THEN
    RAISE invalid_parameter_value USING MESSAGE = 'information is append_only, or default for a standard stream';
  ELSIF "end" < at THEN
    RAISE invalid_parameter_value USING MESSAGE = 'end is before at';
  ELSIF at IS NOT NULL AND tailrace.seq_at(s.tracked, at) < s.began THEN
    RAISE invalid_parameter_value USING MESSAGE = format('at is before the start of stream %s', stream);
  END IF;
  RETURN QUERY SELECT * FROM tailrace.net_changes(s.tracked,
    CASE WHEN at IS NULL THEN s.consumed ELSE tailrace.seq_at(s.tracked, at) END,
    CASE WHEN "end" IS NULL THEN s.head ELSE tailrace.seq_at(s.tracked, "end") END, lower(information));
END $$;

CREATE FUNCTION tailrace.stream_columns(stream regclass) RETURNS text
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN (tailrace.open_stream(tailrace.stream_id(stream), 'SELECT')).select_list;

-- Snowflake's CHANGES. It runs as its caller, because a cast may run the code of a type's owner.
CREATE FUNCTION tailrace.changes(stream anyelement, at timestamptz = NULL, "end" timestamptz = NULL, information text = NULL)
RETURNS SETOF anyelement LANGUAGE plpgsql STABLE AS $$
DECLARE relation regclass := (SELECT typrelid FROM pg_catalog.pg_type WHERE oid = pg_typeof(stream));
BEGIN
  RETURN QUERY EXECUTE format('SELECT %s FROM tailrace.changes_between($1, $2, $3, $4)', tailrace.stream_columns(relation))
  USING relation, at, "end", information;
END $$;

-- The streams that this transaction has locked, and a figure that changes whenever it writes to a table.
CREATE FUNCTION tailrace.stream_locks(OUT streams int[], OUT writes text)
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  SELECT coalesce(array_agg(s.id) FILTER (WHERE s.id IS NOT NULL), '{}'),
         count(w.oid) || ' ' || coalesce(sum(pg_stat_get_xact_tuples_inserted(w.oid) + pg_stat_get_xact_tuples_updated(w.oid)
                                             + pg_stat_get_xact_tuples_deleted(w.oid)), 0)
  INTO streams, writes
  FROM pg_locks l
  LEFT JOIN tailrace.streams s ON s.relation = l.relation
  LEFT JOIN LATERAL (
    SELECT oid FROM pg_class WHERE oid = l.relation AND l.mode IN ('RowExclusiveLock', 'AccessExclusiveLock')
      AND relkind IN ('r', 'p', 'f') AND relnamespace NOT IN ('pg_catalog'::regnamespace, 'tailrace'::regnamespace) LIMIT 1) w ON true
  WHERE l.pid = pg_backend_pid() AND l.locktype = 'relation';
END $$;

-- These two go around each statement of tailrace sql and of a task.
CREATE FUNCTION tailrace.begin_statement(writing boolean) RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM set_config('tailrace.statement', CASE WHEN writing THEN 'writing' ELSE '' END, true), set_config('tailrace.touched', '', true),
          set_config('tailrace.locked', streams::text, true), set_config('tailrace.writes', writes, true)
  FROM tailrace.stream_locks();
END $$;

-- kind is dml, or maybe for a statement that is DML if it has written, or explain.
CREATE FUNCTION tailrace.end_statement(kind text) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  held record := tailrace.stream_locks();
  stream regclass;
BEGIN
  IF kind = 'dml' OR held.writes <> tailrace.setting('writes') THEN
    FOR stream IN
      SELECT relation FROM tailrace.streams
      WHERE (id = ANY (tailrace.setting('touched')::int[]) OR id = ANY (held.streams) AND id <> ALL (tailrace.setting('locked')::int[]))
        AND (kind <> 'explain' OR tailrace.setting('window_' || id) IS NOT NULL)
      ORDER BY id
    LOOP
      PERFORM tailrace.consume(stream);
    END LOOP;
  END IF;
END $$;

-- Drops the stand-ins that no view depends on any longer.
CREATE FUNCTION tailrace.drop_stand_ins() RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE stand_in regclass;
BEGIN
  DELETE FROM tailrace.stand_ins WHERE NOT EXISTS (SELECT FROM pg_class WHERE oid = relation);
  FOR stand_in IN SELECT relation FROM tailrace.stand_ins ORDER BY id LOOP
    IF NOT EXISTS (SELECT FROM pg_depend WHERE refclassid = 'pg_class'::regclass AND refobjid = stand_in AND deptype = 'n'
                     AND objid NOT IN (SELECT oid FROM pg_rewrite WHERE ev_class = stand_in)) THEN
      EXECUTE 'DROP VIEW ' || stand_in;
    END IF;
  END LOOP;
END $$;

-- Makes a stream's view, or makes it anew for its table's layout. An old view that others depend on
-- stays as a stand-in, under another name, and selects from the new one.
CREATE FUNCTION tailrace.build_view(stream int, name text, replaced regclass) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  t tailrace.tracked_tables := (SELECT k FROM tailrace.tracked_tables k JOIN tailrace.streams s ON s.tracked = k.id WHERE s.id = stream);
  list text;
  steps text[] := ARRAY(
    SELECT format('GRANT %s ON %s TO %s%s', privilege_type, name, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END,
                  CASE WHEN is_grantable THEN ' WITH GRANT OPTION' END)
    FROM pg_class, aclexplode(relacl) WHERE oid = replaced AND grantee <> relowner)
    || format('COMMENT ON VIEW %s IS %L', name, obj_description(replaced, 'pg_class'));
  step text;
  kept boolean := false;
BEGIN
  -- A type of another source's own is text here.
  SELECT concat(string_agg(format('cells[%s]::%s AS %I, ', n, CASE WHEN tailrace.is_type(c ->> 'type', t.at_home) THEN c ->> 'type' ELSE 'text' END, c ->> 'name'), '' ORDER BY n),
                'action AS "metadata$action", is_update AS "metadata$isupdate", row_id AS "metadata$row_id"')
  INTO list FROM jsonb_array_elements(t.layout -> 'columns') WITH ORDINALITY e (c, n);
  IF replaced IS NOT NULL THEN
    PERFORM tailrace.drop_stand_ins();
    BEGIN
      EXECUTE 'DROP VIEW ' || replaced;
    EXCEPTION WHEN dependent_objects_still_exist THEN
      kept := true;
      EXECUTE format('ALTER VIEW %s RENAME TO %I', replaced, 'tailrace_stand_in_' || replaced::oid);
      INSERT INTO tailrace.stand_ins (relation) VALUES (replaced);
    END;
  END IF;
  EXECUTE format('CREATE VIEW %s AS SELECT %s FROM tailrace.read_stream(tailrace.touch(%s), %s)', name, list, stream, t.layout_version);
  -- Default privileges would give it to roles that nobody has granted it to.
  FOREACH step IN ARRAY ARRAY(
    SELECT format('REVOKE ALL ON %s FROM %s', name, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM pg_class, aclexplode(relacl) WHERE oid = name::regclass AND grantee <> relowner) || steps
  LOOP
    EXECUTE step;
  END LOOP;
  IF kept THEN
    EXECUTE format('CREATE OR REPLACE VIEW %s AS SELECT %s FROM %s', replaced, (
      SELECT string_agg(format('%s::%s AS %I', coalesce(quote_ident(new.attname) || CASE WHEN new.atttypid = old.atttypid THEN '' ELSE '::text' END, 'NULL'),
                               format_type(old.atttypid, old.atttypmod), old.attname), ', ' ORDER BY old.attnum)
      FROM pg_attribute old LEFT JOIN pg_attribute new ON new.attrelid = name::regclass AND new.attname = old.attname
      WHERE old.attrelid = replaced AND old.attnum > 0), name);
  END IF;
  UPDATE tailrace.streams SET relation = name::regclass, former = replaced, select_list = list WHERE id = stream;
END $$;

-- What a change row holds of a new column that was filled with values that the log omits.
CREATE FUNCTION tailrace.unknown_cell() RETURNS text LANGUAGE plpgsql AS $$ BEGIN RAISE null_value_not_allowed; END $$;

CREATE FUNCTION tailrace.is_type(name text, at_home boolean) RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
  RETURN EXISTS (SELECT FROM pg_type WHERE oid = to_regtype(name) AND typtype <> 'p' AND (at_home OR typnamespace = 'pg_catalog'::regnamespace));
EXCEPTION WHEN OTHERS THEN
  RETURN false;
END $$;

-- Fits a table's change rows and streams to a new layout. cells is an expression over an image named
-- i, identity one too or null if rows keep theirs, and renames an object from old names to new.
CREATE FUNCTION tailrace.change_layout(tracked int, layout jsonb, cells text, identity text, renames jsonb) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  s record;
  step text;
BEGIN
  -- Altering a view locks it. No reader is left then to see old rows under new columns.
  FOR s IN SELECT relation, relowner::regrole AS owner FROM tailrace.streams k JOIN pg_class ON oid = relation WHERE k.tracked = $1 LOOP
    EXECUTE format('ALTER VIEW %s OWNER TO %s', s.relation, s.owner);
  END LOOP;
  UPDATE tailrace.tracked_tables SET layout = $2, layout_version = layout_version + 1 WHERE id = tracked;
  IF cells IS NOT NULL THEN
    EXECUTE format('UPDATE tailrace.changes_log SET old = (SELECT %1$s FROM (SELECT old[:] OFFSET 0) x (i) WHERE i IS NOT NULL),
                      new = (SELECT %1$s FROM (SELECT new[:] OFFSET 0) x (i) WHERE i IS NOT NULL) WHERE tracked = $1', cells) USING tracked;
  END IF;
  IF identity IS NOT NULL THEN
    DELETE FROM tailrace.row_ids r WHERE r.tracked = $1;
    EXECUTE format($query$
      INSERT INTO tailrace.row_ids SELECT $1, encode(substr(sha256(array_send(%s)), 1, 16), 'hex')::uuid, row_id, 0
      FROM (SELECT DISTINCT ON (row_id) row_id, new AS i FROM tailrace.changes_log WHERE tracked = $1 ORDER BY row_id, seq DESC) last
      WHERE i IS NOT NULL$query$, identity) USING tracked;
  END IF;
  FOR s IN SELECT id, relation FROM tailrace.streams k JOIN pg_class ON oid = relation WHERE k.tracked = $1 LOOP
    FOR step IN SELECT format('ALTER VIEW %s RENAME COLUMN %I TO %I', s.relation, key, value) FROM jsonb_each_text(renames) LOOP
      BEGIN
        EXECUTE step;
      EXCEPTION WHEN duplicate_column OR undefined_column THEN
        NULL; -- Then the view's columns are matched by their names.
      END;
    END LOOP;
    PERFORM tailrace.build_view(s.id, s.relation::text, s.relation);
  END LOOP;
END $$;

-- login is the role that tailrace sql and tasks run as.
CREATE FUNCTION tailrace.create_stream(
  name text, tracked int, append_only boolean, initial boolean, stale_after interval, at timestamptz, at_stream regclass,
  replace boolean, copy_grants boolean, comment text, login name) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
  t record;
  other tailrace.stream_states;
  start bigint;
  replaced regclass := CASE WHEN replace THEN (SELECT relation FROM tailrace.streams WHERE relation = to_regclass(name)) END;
  made int;
BEGIN
  -- The lock on the old stream comes first, so that waiting for it holds up no writing.
  IF replaced IS NOT NULL THEN
    EXECUTE format('ALTER VIEW %s OWNER TO %s', replaced, (SELECT relowner::regrole FROM pg_class WHERE oid = replaced));
  END IF;
  SELECT k.*, head INTO t FROM tailrace.tracked_tables k JOIN tailrace.feeds USING (source) WHERE id = tracked FOR SHARE OF k;
  start := CASE WHEN at IS NULL THEN t.head ELSE tailrace.seq_at(tracked, at) END;
  IF at_stream IS NOT NULL THEN
    other := tailrace.open_stream(tailrace.stream_id(at_stream), 'SELECT');
    IF other.tracked <> tracked THEN
      RAISE invalid_parameter_value USING MESSAGE = format('stream %s is on another table', at_stream);
    END IF;
    start := other.consumed;
  END IF;
  DELETE FROM tailrace.streams WHERE relation = replaced;
  IF replaced IS NOT NULL AND NOT copy_grants THEN
    PERFORM tailrace.drop_stand_ins();
    EXECUTE 'DROP VIEW ' || replaced;
    replaced := NULL;
  END IF;
  INSERT INTO tailrace.streams (relation, tracked, append_only, consumed, consumed_commit, initial_from, stale_after, shows_initial, began)
  VALUES (0, tracked, append_only, start,
          coalesce((SELECT committed_at FROM tailrace.changes_log c WHERE c.tracked = t.id AND seq > t.pruned AND seq <= start AND NOT scanned
                    ORDER BY seq DESC LIMIT 1), t.pruned_at),
          CASE WHEN initial THEN t.snapshot_from END, stale_after, initial, CASE WHEN initial THEN t.snapshot_from ELSE start END)
  RETURNING id INTO made;
  PERFORM tailrace.build_view(made, name, replaced);
  EXECUTE format('COMMENT ON VIEW %s IS %L', name, comment);
  IF login <> current_user THEN
    EXECUTE format('GRANT SELECT, DELETE ON %s TO %I WITH GRANT OPTION', name, login);
  END IF;
END $$;
