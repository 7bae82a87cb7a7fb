-- Diff in SQL. Every function here runs with its caller's rights and search path.

-- A relation's columns. The kind says which can be compared, and how: it is the type under any
-- domains, or the name of a family of types.
CREATE FUNCTION tailrace.diff_columns(relation regclass)
RETURNS TABLE (name text, number int, type text, base regtype, kind text, brackets text) LANGUAGE sql STABLE AS $$
  WITH RECURSIVE layer AS (
    SELECT attname::text AS name, attnum::int, format_type(atttypid, atttypmod) AS type, atttypid AS base, '' AS brackets, 0 AS depth
    FROM pg_attribute WHERE attrelid = relation AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT name, attnum, type, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END,
           CASE typtype WHEN 'd' THEN brackets ELSE '[]' END, depth + 1
    FROM layer JOIN pg_type ON oid = base WHERE typtype = 'd' OR (typcategory = 'A' AND typelem <> 0 AND brackets = ''))
  SELECT DISTINCT ON (attnum) name, attnum, type, base::regtype,
         CASE WHEN base = ANY ('{int2,int4,int8,numeric,float4,float8}'::regtype[]) THEN 'number'
              WHEN base = ANY ('{json,jsonb}'::regtype[]) THEN 'json'
              WHEN typcategory IN ('S', 'E') THEN 'text'
              ELSE base::regtype::text END,
         brackets
  FROM layer JOIN pg_type ON oid = base ORDER BY attnum, depth DESC
$$;

-- An expression, with %1$s for a value of type base, whose equality is exact against the other
-- side's. Only types that are known to have such an equality keep their own.
CREATE FUNCTION tailrace.diff_form(base regtype, other regtype, kind text, brackets text) RETURNS text LANGUAGE sql STABLE
RETURN CASE
  WHEN kind = 'number' AND base = other THEN '%1$s::' || base::text || brackets
  WHEN kind = 'number' AND ARRAY[base, other] <@ '{int2,int4,int8}' THEN '%1$s::bigint' || brackets
  -- A cast from a float to numeric would round to 15 digits.
  WHEN kind = 'number' THEN '%1$s::text::numeric' || brackets
  WHEN ARRAY[base, other] <@ '{jsonb}' THEN '%1$s::jsonb' || brackets
  -- jsonb cannot hold U+0000, so such a document stands for itself.
  WHEN kind = 'json' THEN format(
    $$CASE WHEN strpos(%%1$s::text COLLATE "C", chr(92) || 'u0000') > 0 THEN %s ELSE %%1$s::jsonb%s END$$,
    CASE brackets WHEN '' THEN 'to_jsonb(%1$s::text)' ELSE 'ARRAY[to_jsonb(%1$s::text)]' END, brackets)
  WHEN base = ANY ('{bool,bytea,date,time,timestamp,timestamptz,uuid,numrange,nummultirange}'::regtype[])
    THEN '%1$s::' || base::text || brackets
  ELSE '(%1$s::text COLLATE "C")' END;

CREATE FUNCTION tailrace.diff_primary_key(relation regclass) RETURNS text[] LANGUAGE sql STABLE AS $$
  SELECT array_agg(attname::text ORDER BY array_position(conkey, attnum))
  FROM pg_constraint JOIN pg_attribute ON attrelid = conrelid AND attnum = ANY (conkey)
  WHERE conrelid = relation AND contype = 'p'
$$;

-- Whether an index rules out two rows with one key. None does for a table that others inherit from.
CREATE FUNCTION tailrace.diff_is_unique(relation regclass, key text[]) RETURNS boolean LANGUAGE sql STABLE AS $$
  SELECT EXISTS (
    SELECT FROM pg_index JOIN pg_class c ON c.oid = indrelid
    WHERE indrelid = relation AND indisunique AND indisvalid AND indimmediate AND indpred IS NULL
      AND (relkind = 'p' OR NOT relhassubclass)
      AND (indkey::int2[])[:indnkeyatts - 1] <@ ARRAY(SELECT attnum FROM pg_attribute WHERE attrelid = relation AND attname = ANY (key)))
$$;

CREATE FUNCTION tailrace.diff_bad_key(relation text, key text, twice boolean, example text) RETURNS text
LANGUAGE plpgsql PARALLEL SAFE AS $$
BEGIN
  RAISE USING ERRCODE = CASE WHEN twice THEN 'cardinality_violation' ELSE 'null_value_not_allowed' END,
    MESSAGE = format(CASE WHEN twice THEN '%s has more than one row with the key (%s) = %s'
                          ELSE '%s has a null in its key (%s), in the row %s' END, relation, key, left(example, 200)),
    HINT = $h$Choose another key, leave such rows out with condition, or compare whole rows with key => '{}'.$h$;
END $$;

-- Whether a value survives a cast to another type, which might round it, cut it short or fail.
CREATE FUNCTION tailrace.diff_fits(value anyelement, type text, form text, other_form text) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT AS $$
DECLARE fits boolean;
BEGIN
  EXECUTE format('SELECT %s = %s', format(form, '$1'), format(other_form, '$1::text::' || type)) INTO fits USING value;
  RETURN fits;
EXCEPTION WHEN data_exception OR integrity_constraint_violation THEN
  RETURN false;
END $$;

-- The columns that a caller means by these names, in whatever letter case.
CREATE FUNCTION tailrace.diff_names(argument text, wanted text[], known text[]) RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
  name text;
  meant text[];
  names text[] := '{}';
BEGIN
  FOREACH name IN ARRAY coalesce(wanted, '{}') LOOP
    meant := ARRAY(SELECT DISTINCT k FROM unnest(known) k WHERE k = name OR (name <> ALL (known) AND lower(k) = lower(name)));
    IF cardinality(meant) <> 1 THEN
      RAISE undefined_column USING MESSAGE = format('%s names %L, which is not one of the columns %s', argument, name, known);
    END IF;
    names := array_remove(names, meant[1]) || meant;
  END LOOP;
  RETURN names;
END $$;

-- The one statement that tailrace.diff runs.
CREATE FUNCTION tailrace.diff_query(
  old_table regclass, new_table regclass, key text[] DEFAULT NULL, ignore text[] DEFAULT NULL,
  condition text DEFAULT NULL, tolerance numeric DEFAULT NULL) RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
  tables regclass[] := ARRAY[old_table, new_table];
  known text[] := ARRAY(SELECT c.name FROM unnest(tables) t, tailrace.diff_columns(t) c GROUP BY 1 ORDER BY min(c.number), 1);
  filter text := coalesce(' WHERE (' || nullif(btrim(condition), '') || E'\n)', '');
  pair record;
  differs text;
  -- Of the compared columns: names, and expressions over the old side o and the new side n.
  names text[] := '{}'; old_forms text[] := '{}'; new_forms text[] := '{}';
  tests text[] := '{}'; changed text[] := '{}';
  -- The cells of a deleted row, in the new table's columns.
  deleted text[] := '{}';
  -- Of each side in turn.
  alias text; forms text[]; keys text[]; cells text; whole text; source text;
  sides text[] := '{}'; wholes text[] := '{}'; null_checks text := '';
BEGIN
  ignore := tailrace.diff_names('ignore', ignore, known);
  key := tailrace.diff_names('key', coalesce(key, tailrace.diff_primary_key(new_table), tailrace.diff_primary_key(old_table)), known);
  IF key && ignore THEN
    RAISE invalid_parameter_value USING MESSAGE = format('the key %s has a column that is ignored', key),
      HINT = $h$Choose another key, or compare whole rows with key => '{}'.$h$;
  ELSIF tolerance < 0 OR tolerance >= 'Infinity' THEN
    RAISE invalid_parameter_value USING MESSAGE = format('the tolerance is %s, and has to be a number from 0 up', tolerance);
  ELSIF tolerance > 0 AND key = '{}' THEN
    RAISE invalid_parameter_value USING MESSAGE = 'a tolerance needs a key, which says what rows to compare',
      HINT = $h$Name one, as in key => '{id}'.$h$;
  END IF;

  FOR pair IN
    SELECT name, o.type AS old_type, n.type AS new_type, o.kind || o.brackets AS old_kind, n.kind || n.brackets AS new_kind,
           'o.c' || o.number AS old_cell, 'n.c' || n.number AS new_cell,
           tailrace.diff_form(o.base, n.base, o.kind, o.brackets) AS old_form,
           tailrace.diff_form(n.base, o.base, n.kind, n.brackets) AS new_form
    FROM tailrace.diff_columns(old_table) o FULL JOIN tailrace.diff_columns(new_table) n USING (name) ORDER BY n.number, o.number
  LOOP
    IF pair.new_type IS NOT NULL THEN
      deleted := deleted || CASE
        WHEN pair.old_type = pair.new_type THEN pair.old_cell
        WHEN pair.old_kind = pair.new_kind THEN format(
          'CASE WHEN tailrace.diff_fits(%s, %L, %L, %L) THEN %1$s::text::%2$s ELSE (NULL::%5$s).%6$I END',
          pair.old_cell, pair.new_type, pair.old_form, pair.new_form, new_table, pair.name)
        ELSE format('(NULL::%s).%I', new_table, pair.name) END;
    END IF;
    CONTINUE WHEN pair.name = ANY (ignore);
    IF pair.old_kind IS DISTINCT FROM pair.new_kind THEN
      RAISE datatype_mismatch USING
        MESSAGE = format('the column %I is %s in %s, and %s in %s', pair.name,
                         coalesce(pair.old_type, 'missing'), old_table, coalesce(pair.new_type, 'missing'), new_table),
        HINT = format('Leave it out with ignore => %L, or compare a view that casts or renames it.', ignore || pair.name);
    END IF;
    names := names || pair.name;
    old_forms := old_forms || format(pair.old_form, pair.old_cell);
    new_forms := new_forms || format(pair.new_form, pair.new_cell);
    CONTINUE WHEN pair.name = ANY (key);
    differs := format('%s IS DISTINCT FROM %s', old_forms[cardinality(names)], new_forms[cardinality(names)]);
    IF tolerance > 0 AND pair.new_kind = 'number' THEN
      differs := format('(%s AND (abs(%s::text::numeric - %s::text::numeric) <= %s) IS NOT TRUE)',
                        differs, pair.old_cell, pair.new_cell, tolerance);
    END IF;
    tests := tests || differs;
    changed := changed || format('CASE WHEN %s THEN %L END', differs, pair.name);
  END LOOP;

  -- Columns are renamed by their numbers, so that none can clash with a name used here.
  FOR side IN 1..2 LOOP
    alias := (ARRAY['o', 'n'])[side];
    forms := CASE side WHEN 1 THEN old_forms ELSE new_forms END;
    SELECT format('(SELECT %s FROM %s%s) %s', concat_ws(', ', 'true AS found', string_agg(format('%I AS c%s', name, number), ', ')),
                  tables[side], filter, alias),
           format('ROW(%s)::%s', string_agg(format('%s.c%s', alias, number), ', ' ORDER BY number), tables[side]),
           string_agg(format('%s.c%s', alias, number), ', ' ORDER BY array_position(key, name)) FILTER (WHERE name = ANY (key))
    INTO source, whole, cells FROM tailrace.diff_columns(tables[side]);
    wholes := wholes || whole;
    keys := ARRAY(SELECT forms[array_position(names, k)] FROM unnest(key) k);
    IF key <> '{}' THEN
      -- A row with a null in its key joins no other, so only the result has to be checked.
      null_checks := null_checks || format(' WHEN %s.found AND num_nulls(%s) > 0 THEN tailrace.diff_bad_key(%L, %L, false, %s::text)',
                                           alias, cells, tables[side], array_to_string(key, ', '), whole);
      IF NOT tailrace.diff_is_unique(tables[side], key) THEN
        source := format(
          '(SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY %s) AS nth FROM %s) %s
            WHERE CASE WHEN nth = 1 OR num_nulls(%s) > 0 THEN true ELSE tailrace.diff_bad_key(%L, %L, true, ROW(%4$s)::text) IS NULL END) %3$s',
          array_to_string(keys, ', '), source, alias, cells, tables[side], array_to_string(key, ', '));
      END IF;
    END IF;
    sides := sides || source;
  END LOOP;

  IF key = '{}' THEN
    -- Of equal rows, as many differ as one side has more than the other.
    RETURN format(
      $q$SELECT CASE sign WHEN 1 THEN 'INSERT' ELSE 'DELETE' END, old, new, CASE sign WHEN 1 THEN new ELSE latest END, NULL::text[]
      FROM (SELECT sign, old, new, latest, sum(sign) OVER (PARTITION BY %1$s) AS surplus, row_number() OVER (PARTITION BY %1$s, sign) AS nth
            FROM (SELECT -1, %2$s, NULL::%3$s, ROW(%4$s)::%3$s, %5$s FROM %6$s
                  UNION ALL SELECT 1, NULL, %7$s, NULL, %8$s FROM %9$s) sides (sign, old, new, latest, %1$s)) counted
      WHERE nth <= surplus * sign$q$,
      (SELECT string_agg('k' || i, ', ') FROM generate_series(0, cardinality(names)) i),
      wholes[1], new_table, array_to_string(deleted, ', '), array_to_string('{0}' || old_forms, ', '), sides[1],
      wholes[2], array_to_string('{0}' || new_forms, ', '), sides[2]);
  END IF;
  RETURN format(
    $q$SELECT CASE WHEN o.found AND n.found THEN 'UPDATE'%1$s WHEN n.found THEN 'INSERT' ELSE 'DELETE' END,
           CASE WHEN o.found THEN %2$s END, CASE WHEN n.found THEN %3$s END, CASE WHEN n.found THEN %3$s ELSE ROW(%4$s)::%5$s END,
           CASE WHEN o.found AND n.found THEN array_remove(ARRAY[%6$s]::text[], NULL) END
    FROM %7$s FULL JOIN %8$s ON %9$s
    WHERE %10$s$q$,
    null_checks, wholes[1], wholes[2], array_to_string(deleted, ', '), new_table, array_to_string(changed, ', '), sides[1], sides[2],
    (SELECT string_agg(old_forms[i] || ' = ' || new_forms[i], ' AND ') FROM unnest(key) k, array_position(names, k) i),
    array_to_string('{o.found IS NULL, n.found IS NULL}' || tests, ' OR '));
END $$;

-- The tables are given by their row types, as in NULL::products, so that the result has their columns.
CREATE FUNCTION tailrace.diff(
  old_table anyelement, new_table anycompatible, key text[] DEFAULT NULL, ignore text[] DEFAULT NULL,
  condition text DEFAULT NULL, tolerance numeric DEFAULT NULL)
RETURNS TABLE (change_type text, old anyelement, new anycompatible, latest anycompatible, changed text[])
LANGUAGE plpgsql STABLE SET extra_float_digits = 3 SET jit = off SET work_mem = '64MB' AS $$
DECLARE
  tables regclass[] := ARRAY(
    SELECT c.oid FROM unnest(ARRAY[pg_typeof(old_table), pg_typeof(new_table)]) WITH ORDINALITY given (type, place)
    JOIN pg_type t ON t.oid = given.type JOIN pg_class c ON c.oid = t.typrelid AND c.relkind <> 'c' ORDER BY place);
BEGIN
  IF cardinality(tables) < 2 THEN
    RAISE wrong_object_type USING
      MESSAGE = format('tailrace.diff compares tables or views, and was given %s and %s', pg_typeof(old_table), pg_typeof(new_table)),
      HINT = 'Write tailrace.diff(NULL::old_table, NULL::new_table).';
  END IF;
  RETURN QUERY EXECUTE tailrace.diff_query(tables[1], tables[2], key, ignore, condition, tolerance);
END $$;

-- Diffs that were asked for through the API.
CREATE TABLE tailrace.diff_jobs (
  id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  request jsonb NOT NULL,
  state text NOT NULL DEFAULT 'running' CHECK (state IN ('running', 'done', 'failed')),
  rows_read bigint NOT NULL DEFAULT 0,
  inserts bigint NOT NULL DEFAULT 0,
  updates bigint NOT NULL DEFAULT 0,
  deletes bigint NOT NULL DEFAULT 0,
  -- Whether there were more changes than a job keeps.
  truncated boolean NOT NULL DEFAULT false,
  problem text,
  started_at timestamptz NOT NULL DEFAULT now(),
  -- When its instance last said that it runs, or when it ended.
  seen_at timestamptz NOT NULL DEFAULT now());

-- What a job found, as pieces of one text in UTF-8.
CREATE TABLE tailrace.diff_output (
  job bigint REFERENCES tailrace.diff_jobs ON DELETE CASCADE,
  piece int,
  bytes bytea NOT NULL,
  PRIMARY KEY (job, piece));
