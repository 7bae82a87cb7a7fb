-- A row is a running instance's lease, on its sources and on the runs of its tasks.
CREATE TABLE tailrace.replicas (
  id uuid PRIMARY KEY,
  name text NOT NULL,
  joined_at timestamptz NOT NULL DEFAULT now(),
  renewed_at timestamptz NOT NULL DEFAULT now(),
  -- The connection that renews it. Its end tells of a crash sooner than the lease's.
  backend int NOT NULL DEFAULT pg_backend_pid(),
  -- Set before its connections are ended. The row goes after that.
  expelled boolean NOT NULL DEFAULT false,
  -- For each source of its configuration file, a digest of what that says of it.
  files jsonb NOT NULL,
  budget_used bigint NOT NULL DEFAULT 0
);

UPDATE tailrace.sources SET run_by = NULL;
ALTER TABLE tailrace.sources
  ADD FOREIGN KEY (run_by) REFERENCES tailrace.replicas ON DELETE SET NULL,
  -- The digest in the replica that started last, or empty if no file has the source. Only a replica
  -- that agrees may run it, so an older file never comes back by a failover.
  ADD file text NOT NULL DEFAULT 'unknown',
  -- The replica that lost it by expulsion, and may still have connections to it.
  ADD deposed uuid;

-- Requests for the replica that runs a source, and its replies.
CREATE UNLOGGED TABLE tailrace.calls (
  id uuid PRIMARY KEY,
  caller uuid NOT NULL,
  callee uuid NOT NULL,
  request text NOT NULL,
  taken boolean NOT NULL DEFAULT false,
  reply text
);

-- Fails unless the replica runs the source, which it then does until the transaction ends.
CREATE FUNCTION tailrace.require_owner(source_name text, replica uuid) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
  PERFORM FROM tailrace.sources s JOIN tailrace.replicas r ON r.id = s.run_by
  WHERE s.name = source_name AND r.id = replica AND NOT r.expelled FOR KEY SHARE OF r;
  IF NOT FOUND THEN
    RAISE 'another replica has taken over the source %', source_name;
  END IF;
END
$$;
