-- What SQL Server's scripts read. A view runs with its owner's rights, so the SQL login needs no
-- grant on Tailrace's own tables.

CREATE OR REPLACE FUNCTION tailrace_sql.schema_name(schema_id oid) RETURNS name
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog
AS 'SELECT nspname FROM pg_namespace WHERE oid = schema_id';

CREATE OR REPLACE VIEW tailrace_sql.change_feed_tables AS TABLE tailrace.change_feed_tables;

DO $do$
DECLARE
  login constant text := current_setting('tailrace.sql_login');
  mark constant text := 'Made by Tailrace.';
  view_name text;
  query text;
  existing regclass;
BEGIN
  EXECUTE format('GRANT SELECT ON tailrace_sql.change_feed_tables TO %I', login);

  IF to_regnamespace('sys') IS NULL AND has_database_privilege(current_database(), 'CREATE') THEN
    CREATE SCHEMA sys;
  END IF;
  -- The owner of a schema can replace what is in it, so another role's is left alone.
  IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'sys' AND pg_get_userbyid(nspowner) = current_user) THEN
    RETURN;
  END IF;
  EXECUTE format('GRANT USAGE ON SCHEMA sys TO %I', login);

  FOR view_name, query IN VALUES
    ('dm_change_feed_errors', 'TABLE tailrace.change_feed_errors'),
    ('dm_change_feed_log_scan_sessions', 'TABLE tailrace.change_feed_log_scan_sessions'),
    ('databases', $$
      SELECT datname AS name, oid AS database_id,
        (datname = current_database() AND EXISTS (SELECT FROM tailrace.sources s WHERE s.name = 'main'))::int
          AS is_event_stream_enabled
      FROM pg_database WHERE NOT datistemplate $$),
    ('tables', $$
      SELECT relname AS name, oid AS object_id, relnamespace AS schema_id,
        (oid::bigint IN (SELECT table_id FROM tailrace.change_feed_tables WHERE source_name = 'main'))::int
          AS is_replicated
      FROM pg_class
      WHERE relkind IN ('r', 'p') AND relpersistence <> 't'
        AND relnamespace::regnamespace::text NOT IN ('pg_catalog', 'information_schema', 'tailrace') $$)
  LOOP
    existing := to_regclass('sys.' || view_name);
    CONTINUE WHEN existing IS NOT NULL AND obj_description(existing, 'pg_class') IS DISTINCT FROM mark;
    EXECUTE format('CREATE OR REPLACE VIEW sys.%I AS %s', view_name, query);
    EXECUTE format('COMMENT ON VIEW sys.%I IS %L', view_name, mark);
    EXECUTE format('GRANT SELECT ON sys.%I TO %I', view_name, login);
  END LOOP;
END $do$;
