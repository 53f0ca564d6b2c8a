-- An erasure can take part of a node's name, of the names in a value, or of an event's body.
ALTER TYPE erased_kind ADD VALUE 'NAME';
ALTER TYPE erased_kind ADD VALUE 'VALUE';
ALTER TYPE erased_kind ADD VALUE 'SECRET';

-- The kind comes as text, since a new value of an enum cannot be used in the transaction that adds it.
CREATE FUNCTION is_being_rewritten(text, bigint) RETURNS boolean LANGUAGE plpgsql STABLE SET search_path FROM CURRENT AS $$
BEGIN
  RETURN is_being_erased($1::erased_kind, $2);
END $$;

DO $$
DECLARE
  guard record;
  kept text;
BEGIN
  -- For each table: the columns that an update may change, and when.
  FOR guard IN SELECT * FROM (VALUES
    -- A node's number is the first 13 digits of its id.
    ('nodes', '{namespace, name, folded}'::name[],
      $w$ is_being_rewritten('NAME', ('x' || left(replace(OLD.id::text, '-', ''), 13))::bit(52)::bigint) $w$),
    ('contents', '{fingerprint, salt, seals, body}',
      $w$ (NEW.salt IS NULL AND is_being_erased('TEXT', OLD.id)
        OR NEW.salt IS NOT DISTINCT FROM OLD.salt AND NEW.seals = OLD.seals AND is_being_rewritten('VALUE', OLD.id)) $w$),
    -- A body is erased, is packed again because its dictionary is about to be, or has its secrets masked.
    ('events', '{base, fingerprint, salt, erased_digest, body}',
      $w$ CASE WHEN NEW.body IS NULL
            THEN num_nonnulls(NEW.base, NEW.fingerprint, NEW.salt) = 0 AND is_being_erased('EVENT', OLD.id)
          WHEN NEW.salt = OLD.salt
            THEN OLD.base IS NOT NULL AND NEW.base IS DISTINCT FROM OLD.base
              AND NEW.erased_digest IS NOT DISTINCT FROM OLD.erased_digest
              AND NEW.fingerprint IS NOT DISTINCT FROM OLD.fingerprint
          ELSE OLD.body IS NOT NULL AND NEW.fingerprint IS NULL AND is_being_rewritten('SECRET', OLD.id)
          END $w$)
  ) AS guards (name, changing, allowed) LOOP
    SELECT string_agg(format('NEW.%1$I IS NOT DISTINCT FROM OLD.%1$I', attname), ' AND ') INTO kept FROM pg_attribute
      WHERE attrelid = guard.name::regclass AND attnum > 0 AND NOT attisdropped AND attname <> ALL (guard.changing);
    EXECUTE format('DROP TRIGGER guard_updates ON %I', guard.name);
    EXECUTE format(
      'CREATE TRIGGER guard_updates BEFORE UPDATE ON %I FOR EACH ROW WHEN ((%s AND %s) IS NOT TRUE)
       EXECUTE FUNCTION refuse_change()', guard.name, kept, guard.allowed);
  END LOOP;
END $$;
