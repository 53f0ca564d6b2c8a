-- The database refuses every update and delete that the ledger never makes. Inserts fire no trigger.

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE EXCEPTION 'Varve''s ledger never makes this % of %', TG_OP, TG_TABLE_NAME
    USING ERRCODE = 'integrity_constraint_violation';
END $$;

-- A writer's own commit is inserted last, so this is its number.
CREATE FUNCTION next_commit() RETURNS bigint LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
  RETURN (SELECT coalesce(max(number), 0) + 1 FROM commits);
END $$;

CREATE FUNCTION is_being_erased(erased_kind, bigint) RETURNS boolean LANGUAGE plpgsql STABLE
  SET search_path FROM CURRENT AS $$
BEGIN
  RETURN EXISTS (SELECT FROM erasures WHERE kind = $1 AND target = $2 AND commit = next_commit());
END $$;

CREATE FUNCTION is_new_marker(text) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
  RETURN EXISTS (SELECT FROM erasures WHERE commit = next_commit() AND marker = $1);
END $$;

DO $$
DECLARE
  closing constant text := 'OLD.recorded_to = 9000000000000000 AND NEW.recorded_to = next_commit()';
  guard record;
  kept text;
BEGIN
  -- For each table: the columns that an update may change, and when.
  FOR guard IN SELECT * FROM (VALUES
    ('claims', '{recorded_to}'::name[], closing),
    ('links', '{recorded_to}', closing),
    ('commits', '{reason, reason_salt}',
      $w$ num_nonnulls(NEW.reason, NEW.reason_salt) = 0 AND is_being_erased('REASON', OLD.number) $w$),
    ('principals', '{name, salt}',
      $w$ num_nonnulls(NEW.name, NEW.salt) = 0 AND is_being_erased('PRINCIPAL', OLD.id) $w$),
    ('contents', '{fingerprint, salt, seals, body}', $w$ NEW.salt IS NULL AND is_being_erased('TEXT', OLD.id) $w$),
    -- A body is erased, or is packed again because its dictionary is about to be.
    ('events', '{base, fingerprint, salt, erased_digest, body}',
      $w$ CASE WHEN NEW.body IS NULL
            THEN num_nonnulls(NEW.base, NEW.fingerprint, NEW.salt) = 0 AND is_being_erased('EVENT', OLD.id)
            ELSE OLD.base IS NOT NULL AND NEW.base IS DISTINCT FROM OLD.base AND NEW.erased_digest IS NULL
              AND (NEW.fingerprint, NEW.salt) = (OLD.fingerprint, OLD.salt)
          END $w$),
    ('parties', '{handle}', 'is_new_marker(NEW.handle)'),
    ('store', '{simulated}', 'NEW.simulated AND next_commit() = 1'),
    ('api_keys', '{}', 'false'),
    ('erasures', '{}', 'false'),
    ('fields', '{}', 'false'),
    ('mentions', '{}', 'false'),
    ('nodes', '{}', 'false'),
    ('spellings', '{}', 'false'),
    ('subtrees', '{}', 'false')
  ) AS guards (name, changing, allowed) LOOP
    SELECT string_agg(format('NEW.%1$I IS NOT DISTINCT FROM OLD.%1$I', attname), ' AND ') INTO kept FROM pg_attribute
      WHERE attrelid = guard.name::regclass AND attnum > 0 AND NOT attisdropped AND attname <> ALL (guard.changing);
    EXECUTE format(
      'CREATE TRIGGER guard_updates BEFORE UPDATE ON %I FOR EACH ROW WHEN ((%s AND %s) IS NOT TRUE)
       EXECUTE FUNCTION refuse_change()', guard.name, kept, guard.allowed);
    EXECUTE format(
      'CREATE TRIGGER guard_deletes BEFORE DELETE OR TRUNCATE ON %I EXECUTE FUNCTION refuse_change()', guard.name);
  END LOOP;
END $$;

-- A proposal changes while it is open. After that it can only be erased.
CREATE TRIGGER guard_updates BEFORE UPDATE ON proposals FOR EACH ROW
  WHEN (OLD.state <> 'OPEN' AND NOT is_being_erased('PROPOSAL', OLD.id)) EXECUTE FUNCTION refuse_change();
CREATE TRIGGER guard_deletes BEFORE DELETE OR TRUNCATE ON proposals EXECUTE FUNCTION refuse_change();
