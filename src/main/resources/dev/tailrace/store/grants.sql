-- Every role may look into the schema, to use its streams. So nothing in it is left to default
-- privileges. A role that has been given the schema by name keeps what it has.
DO $$
DECLARE step text;
BEGIN
  FOR step IN
    SELECT DISTINCT format('REVOKE ALL ON ALL %s IN SCHEMA tailrace FROM %s', kind,
                           CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END)
    FROM (SELECT CASE relkind WHEN 'S' THEN 'SEQUENCES' ELSE 'TABLES' END, relacl, relowner
          FROM pg_class WHERE relnamespace = 'tailrace'::regnamespace
          UNION ALL
          SELECT 'ROUTINES', coalesce(proacl, acldefault('f', proowner)), proowner
          FROM pg_proc WHERE pronamespace = 'tailrace'::regnamespace) object (kind, acl, owner),
         aclexplode(acl)
    WHERE grantee <> owner AND (grantee = 0 OR grantee NOT IN (
      SELECT named.grantee FROM pg_namespace, aclexplode(nspacl) named WHERE nspname = 'tailrace'))
  LOOP
    EXECUTE step;
  END LOOP;
END $$;

-- Each of these checks the caller's right on the stream.
GRANT USAGE ON SCHEMA tailrace TO PUBLIC;
GRANT SELECT ON tailrace.stream_list TO PUBLIC;
GRANT EXECUTE ON FUNCTION
  tailrace.touch, tailrace.read_stream, tailrace.consume, tailrace.stream_has_data, tailrace.stream_timestamp,
  tailrace.changes, tailrace.changes_between, tailrace.stream_columns, tailrace.stream_locks,
  tailrace.begin_statement, tailrace.end_statement TO PUBLIC;

-- These have only the caller's own rights.
GRANT EXECUTE ON FUNCTION
  tailrace.diff, tailrace.diff_query, tailrace.diff_columns, tailrace.diff_form, tailrace.diff_names,
  tailrace.diff_primary_key, tailrace.diff_is_unique, tailrace.diff_bad_key, tailrace.diff_fits TO PUBLIC;
