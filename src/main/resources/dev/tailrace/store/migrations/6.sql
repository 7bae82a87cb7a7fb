CREATE TABLE tailrace.tasks (
  id uuid PRIMARY KEY,
  schema_name text NOT NULL,
  name text NOT NULL,
  owner text NOT NULL,
  created_on timestamptz NOT NULL DEFAULT now(),
  comment text,
  warehouse text,
  search_path text NOT NULL,
  statements text[] NOT NULL,
  condition text,
  schedule text,
  timeout_ms bigint NOT NULL,
  suspend_after int NOT NULL,
  retry_attempts int NOT NULL,
  trigger_seconds int NOT NULL,
  predecessors uuid[] NOT NULL,
  finalizes uuid,
  -- Follows from the two columns above. A task with neither is its own root.
  root_id uuid NOT NULL,
  resumed boolean NOT NULL DEFAULT false,
  suspended_on timestamptz,
  suspended_because text,
  -- The rest has a meaning on a root only. See task/Progress.java.
  graph_version int NOT NULL DEFAULT 0,
  next_time timestamptz,
  failures int NOT NULL DEFAULT 0,
  group_id uuid,
  running boolean NOT NULL DEFAULT false,
  waiting uuid,
  -- How many of the group's runs had ended when it was last planned.
  ended_runs int NOT NULL DEFAULT 0,
  UNIQUE (schema_name, name)
);
CREATE INDEX ON tailrace.tasks (root_id);

-- Both the queue and the history, which outlives a dropped task.
CREATE TABLE tailrace.task_runs (
  id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  task_id uuid NOT NULL,
  number bigint NOT NULL,
  schema_name text NOT NULL,
  name text NOT NULL,
  query_text text NOT NULL,
  condition_text text,
  root_id uuid NOT NULL,
  graph_version int NOT NULL,
  group_id uuid NOT NULL,
  attempt int NOT NULL,
  origin text NOT NULL,
  state text NOT NULL DEFAULT 'SCHEDULED',
  scheduled_time timestamptz NOT NULL,
  next_scheduled_time timestamptz,
  not_before timestamptz NOT NULL DEFAULT now(),
  -- Who executes it, and the advisory lock that shows them to be alive.
  token uuid,
  lock_key bigint,
  query_start_time timestamptz,
  completed_time timestamptz,
  consumed boolean NOT NULL DEFAULT false,
  return_value text,
  error_code text,
  error_message text,
  UNIQUE (task_id, number)
);
CREATE INDEX ON tailrace.task_runs (group_id);
CREATE INDEX ON tailrace.task_runs (scheduled_time);
CREATE INDEX ON tailrace.task_runs (not_before) WHERE completed_time IS NULL;

-- The schema, or null, and the name.
CREATE FUNCTION tailrace.task_name(spelling text, OUT schema_name text, OUT name text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  parts text[] := parse_ident(spelling);
  n int := cardinality(parts);
BEGIN
  IF n > 3 OR n = 3 AND parts[1] <> current_database() THEN
    RAISE '% is not in this database', spelling USING ERRCODE = 'invalid_name';
  END IF;
  schema_name := parts[n - 1];
  name := parts[n];
END $$;

-- Finds a task as PostgreSQL finds a table, along the caller's schemas.
CREATE FUNCTION tailrace.task_id(spelling text, schemas name[]) RETURNS uuid
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  SELECT (SELECT t.id FROM tailrace.tasks t
          WHERE t.name = n.name
            AND coalesce(t.schema_name = n.schema_name, t.schema_name = ANY (schemas::text[]))
          ORDER BY array_position(schemas::text[], t.schema_name) LIMIT 1)
  FROM tailrace.task_name(spelling) n
$$;

CREATE FUNCTION tailrace.resume_tasks(ids uuid[]) RETURNS void
LANGUAGE sql SET search_path = pg_catalog, pg_temp AS $$
  UPDATE tailrace.tasks SET resumed = true, failures = 0, next_time = NULL
  WHERE id = ANY (ids) AND NOT resumed;
  NOTIFY tailrace_tasks;
$$;

CREATE FUNCTION tailrace.resume_task_and_dependents(task uuid) RETURNS void
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
  WITH RECURSIVE below AS (
    SELECT task AS id
    UNION
    SELECT t.id FROM tailrace.tasks t JOIN below b ON b.id = ANY (t.predecessors) OR b.id = t.finalizes)
  SELECT tailrace.resume_tasks(array_agg(id)) FROM below
$$;

-- The last statement of a run's own transaction. It fails, and so undoes the run, if the run has
-- been given to someone else, has timed out or was cancelled.
CREATE FUNCTION tailrace.finish_task_run(run uuid, claim uuid, skipped boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  UPDATE tailrace.task_runs
  SET state = CASE WHEN skipped THEN 'SKIPPED' ELSE 'SUCCEEDED' END,
      error_code = CASE WHEN skipped THEN '0040003' END,
      error_message = CASE WHEN skipped THEN 'Conditional expression for task evaluated to false.' END,
      return_value = nullif(current_setting('tailrace.task_return_value', true), '')::jsonb #>> '{}',
      consumed = EXISTS (
        SELECT FROM pg_locks
        WHERE pid = pg_backend_pid() AND relation = 'tailrace.streams'::regclass AND mode = 'RowExclusiveLock'),
      completed_time = clock_timestamp()
  WHERE id = run AND token = claim AND state = 'EXECUTING';
  IF NOT FOUND THEN
    RAISE 'This run is no longer this session''s.' USING ERRCODE = 'serialization_failure';
  END IF;
END $$;

CREATE VIEW tailrace.task_list AS
SELECT t.created_on, t.name, t.id, current_database()::text AS database_name, t.schema_name, t.owner,
       t.comment, t.warehouse, t.schedule,
       to_jsonb(ARRAY(SELECT format('%I.%I', p.schema_name, p.name) FROM tailrace.tasks p
                      WHERE p.id = ANY (t.predecessors) ORDER BY 1)) AS predecessors,
       CASE WHEN t.resumed THEN 'started' ELSE 'suspended' END AS state,
       array_to_string(t.statements, E';\n') AS definition, t.condition,
       (SELECT format('%I.%I', r.schema_name, r.name) FROM tailrace.tasks r WHERE r.id = t.finalizes)
         AS finalized_root_task,
       CASE WHEN t.root_id = t.id THEN 'NO_OVERLAP' END AS overlap_policy,
       t.suspended_on AS last_suspended_on, t.suspended_because AS last_suspended_reason
FROM tailrace.tasks t;

CREATE VIEW tailrace.task_history_rows AS
SELECT CASE WHEN r.state <> 'SKIPPED' THEN r.token END AS query_id, r.name,
       current_database()::text AS database_name, r.schema_name, r.query_text, r.condition_text,
       r.state, r.error_code, r.error_message, r.scheduled_time, r.query_start_time,
       r.next_scheduled_time, r.completed_time, r.root_id AS root_task_id, r.graph_version,
       (SELECT (extract(epoch FROM min(g.scheduled_time)) * 1000)::bigint
        FROM tailrace.task_runs g WHERE g.group_id = r.group_id) AS run_id,
       r.return_value,
       CASE r.origin WHEN 'EXECUTE_TASK' THEN r.origin ELSE replace(r.origin, '_', ' ') END AS scheduled_from,
       r.attempt AS attempt_number, r.group_id AS graph_run_group_id
FROM tailrace.task_runs r
UNION ALL
SELECT NULL, t.name, current_database()::text, t.schema_name, array_to_string(t.statements, E';\n'),
       t.condition, 'SCHEDULED', NULL, NULL, t.next_time, NULL, NULL, NULL, t.id, t.graph_version,
       (extract(epoch FROM t.next_time) * 1000)::bigint, NULL, 'SCHEDULE', 1, NULL
FROM tailrace.tasks t
WHERE t.resumed AND t.schedule IS NOT NULL AND (NOT t.running OR t.next_time > now());

CREATE FUNCTION tailrace.task_history(
  scheduled_time_range_start timestamptz DEFAULT NULL,
  scheduled_time_range_end timestamptz DEFAULT NULL,
  result_limit int DEFAULT 100,
  task_name text DEFAULT NULL,
  error_only boolean DEFAULT false,
  root_task_id text DEFAULT NULL,
  database_name text DEFAULT NULL,
  schema_name text DEFAULT NULL)
RETURNS SETOF tailrace.task_history_rows
LANGUAGE plpgsql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  IF result_limit IS NULL OR result_limit NOT BETWEEN 1 AND 10000 THEN
    RAISE 'RESULT_LIMIT is from 1 to 10000.' USING ERRCODE = 'invalid_parameter_value';
  END IF;
  RETURN QUERY
  SELECT h.* FROM tailrace.task_history_rows h
  WHERE h.scheduled_time >= greatest(scheduled_time_range_start, now() - interval '7 days')
    AND h.scheduled_time <= least(scheduled_time_range_end, now() + interval '8 days')
    AND (task_name IS NULL OR lower(task_name) = lower(h.name) OR task_name = quote_ident(h.name))
    AND (error_only IS NOT TRUE OR h.state IN ('FAILED', 'FAILED_AND_AUTO_SUSPENDED', 'CANCELLED'))
    AND (task_history.root_task_id IS NULL OR lower(task_history.root_task_id) = h.root_task_id::text)
    AND (task_history.database_name IS NULL OR lower(task_history.database_name) = lower(h.database_name))
    AND (task_history.schema_name IS NULL OR lower(task_history.schema_name) = lower(h.schema_name))
  ORDER BY h.scheduled_time DESC, h.attempt_number DESC, h.name
  LIMIT result_limit;
END $$;
