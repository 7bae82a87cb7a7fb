-- Default privileges, which the database's owner may have set, would reach the new schema.
DO $$
DECLARE other text;
BEGIN
  FOR other IN SELECT DISTINCT CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
               FROM pg_namespace, aclexplode(nspacl) WHERE nspname = 'tailrace' AND grantee <> nspowner LOOP
    EXECUTE 'REVOKE ALL ON SCHEMA tailrace FROM ' || other;
  END LOOP;
END $$
