-- Snowflake's names. This schema ends the search_path of tailrace sql and of tasks, so it holds no table.
DO $$ BEGIN
  IF to_regnamespace('tailrace_sql') IS NULL THEN
    CREATE SCHEMA tailrace_sql;
  END IF;
  IF to_regtype('tailrace_sql.epoch_nanoseconds') IS NULL THEN
    CREATE DOMAIN tailrace_sql.epoch_nanoseconds AS bigint;
  END IF;
END $$;
GRANT USAGE ON SCHEMA tailrace_sql TO PUBLIC;

CREATE OR REPLACE FUNCTION tailrace_sql.system$stream_has_data(stream regclass) RETURNS boolean LANGUAGE sql
RETURN tailrace.stream_has_data(stream);

CREATE OR REPLACE FUNCTION tailrace_sql.system$stream_get_table_timestamp(stream regclass)
RETURNS tailrace_sql.epoch_nanoseconds LANGUAGE sql
RETURN tailrace.stream_timestamp(stream);

CREATE OR REPLACE FUNCTION tailrace_sql.to_timestamp(tailrace_sql.epoch_nanoseconds) RETURNS timestamptz LANGUAGE sql STABLE
RETURN timestamptz 'epoch' + ($1 / 1000000000) * interval '1 second' + ($1 % 1000000000 / 1000) * interval '1 microsecond';
