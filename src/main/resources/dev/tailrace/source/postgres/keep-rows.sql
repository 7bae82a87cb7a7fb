CREATE SCHEMA :schema;

-- Its definition is public, but its value is not, and no pattern captures it.
CREATE MATERIALIZED VIEW :schema.key AS SELECT gen_random_uuid()::text AS key;

-- It runs as its owner, since whoever may truncate a table need not be able to read it, and it
-- never makes the application's statement fail.
CREATE FUNCTION :schema.keep_rows() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET row_security = off SET DateStyle = ISO SET TimeZone = UTC
SET IntervalStyle = iso_8601 SET bytea_output = hex SET extra_float_digits = 3
AS $$
DECLARE
  root oid := coalesce(pg_partition_root(TG_RELID), TG_RELID);
  key text;
  cells text;
  whole boolean;
BEGIN
  SELECT k.key INTO key FROM :schema.key k;
  BEGIN
    -- An older snapshot would miss rows that TRUNCATE removes.
    whole := current_setting('transaction_isolation') IN ('read committed', 'read uncommitted');
    -- Writing them holds the table's lock, and a time-out cannot be caught. 10 kB a millisecond is safe.
    whole := whole AND pg_table_size(TG_RELID) <= least(2 ^ 30, (
      SELECT nullif(setting::bigint, 0) * 1e4 - extract(epoch FROM clock_timestamp() - statement_timestamp()) * 1e7
      FROM pg_settings WHERE name = 'statement_timeout'));
    IF whole AND (SELECT relkind FROM pg_class WHERE oid = TG_RELID) = 'r' THEN
      SELECT string_agg(format('%L, CASE WHEN num_nulls(t.%I) = 0 THEN concat(t.%2$I) END', attnum || ' ' || attname, attname), ', ')
      INTO cells FROM pg_attribute WHERE attrelid = root AND attnum > 0 AND NOT attisdropped;
      EXECUTE format(
        $query$SELECT count(pg_logical_emit_message(true, 'tailrace truncate', convert_to(
                 json_build_object('key', $1, 'table', $2, 'row', json_object(ARRAY[%s]::text[]))::text, 'UTF8')))
               FROM ONLY %s t$query$, cells, TG_RELID::regclass) USING key, root::bigint;
    END IF;
    IF TG_RELID = root THEN
      whole := whole AND NOT EXISTS (
        SELECT FROM pg_partition_tree(root) WHERE NOT EXISTS (
          SELECT FROM pg_trigger WHERE tgrelid = relid AND tgname = TG_NAME AND tgenabled IN ('A', 'O')));
    END IF;
  EXCEPTION WHEN OTHERS THEN
    whole := false;
  END;
  IF TG_RELID = root OR NOT whole THEN
    PERFORM pg_logical_emit_message(true, 'tailrace truncate', json_build_object('key', key, 'table', root::bigint, 'whole', whole)::text);
  END IF;
  RETURN NULL;
EXCEPTION WHEN OTHERS THEN
  RETURN NULL;
END $$;

DO $$
DECLARE other text;
BEGIN
  FOR other IN SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
               FROM pg_class, aclexplode(relacl) WHERE oid = ':schema.key'::regclass AND grantee <> relowner LOOP
    EXECUTE 'REVOKE ALL ON :schema.key FROM ' || other;
  END LOOP;
END $$;
REVOKE ALL ON FUNCTION :schema.keep_rows FROM PUBLIC;
