-- A run's values are settings of its session, so these two functions need no right to any table.
CREATE OR REPLACE FUNCTION tailrace_sql.system$set_return_value(value text) RETURNS text
LANGUAGE plpgsql AS $$
BEGIN
  IF coalesce(current_setting('tailrace.task_predecessors', true), '') = '' THEN
    RAISE 'SYSTEM$SET_RETURN_VALUE works only in a task.';
  ELSIF octet_length(value) > 10000 THEN
    RAISE 'A task''s return value has at most 10000 bytes.' USING ERRCODE = 'program_limit_exceeded';
  END IF;
  PERFORM set_config('tailrace.task_return_value', coalesce(to_jsonb(value)::text, ''), true);
  RETURN value;
END $$;

CREATE OR REPLACE FUNCTION tailrace_sql.system$get_predecessor_return_value(task text DEFAULT NULL)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
  known jsonb := nullif(current_setting('tailrace.task_predecessors', true), '');
  wanted text;
BEGIN
  IF known IS NULL THEN
    RAISE 'SYSTEM$GET_PREDECESSOR_RETURN_VALUE works only in a task.';
  ELSIF task IS NULL THEN
    IF (SELECT count(*) FROM jsonb_object_keys(known)) <> 1 THEN
      RAISE 'This task does not have exactly one predecessor. Name the one whose value you want.';
    END IF;
    RETURN (SELECT value FROM jsonb_each_text(known));
  END IF;
  wanted := CASE WHEN known ? task THEN task ELSE (tailrace.task_name(task)).name END;
  IF NOT known ? wanted THEN
    RAISE '% is not a predecessor of this task.', task USING ERRCODE = 'undefined_object';
  END IF;
  RETURN known ->> wanted;
END $$;

CREATE OR REPLACE FUNCTION tailrace_sql.system$task_dependents_enable(task text) RETURNS text
LANGUAGE plpgsql AS $$
DECLARE
  id uuid := tailrace.task_id(task, current_schemas(false));
BEGIN
  IF id IS NULL THEN
    RAISE 'No task is named %.', task USING ERRCODE = 'undefined_object';
  END IF;
  PERFORM tailrace.resume_task_and_dependents(id);
  RETURN format('Task %s and its dependents are resumed.', task);
END $$;

DO $$
DECLARE
  login text := current_setting('tailrace.sql_login');
  functions text := 'tailrace_sql.system$set_return_value, tailrace_sql.system$get_predecessor_return_value,
    tailrace_sql.system$task_dependents_enable, tailrace.task_name, tailrace.task_id,
    tailrace.resume_task_and_dependents, tailrace.finish_task_run, tailrace.task_history';
BEGIN
  EXECUTE format('REVOKE ALL ON FUNCTION %s FROM PUBLIC', functions);
  -- Without the schema by name, the login would lose these rights to store/grants.sql.
  EXECUTE format('GRANT USAGE ON SCHEMA tailrace TO %I', login);
  EXECUTE format('GRANT EXECUTE ON FUNCTION %s TO %I', functions, login);
  EXECUTE format('GRANT SELECT ON tailrace.task_list TO %I', login);
END $$;
