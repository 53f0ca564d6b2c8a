-- When the rules that read events change, Varve reads the stored bodies again. The events' own rows stay as they are.

ALTER TYPE commit_kind ADD VALUE 'UPGRADE';

CREATE TABLE readings (
  event bigint NOT NULL,
  commit bigint NOT NULL,
  statement bigint NOT NULL,
  PRIMARY KEY (event, commit) INCLUDE (statement)
);
CREATE INDEX readings_by_commit ON readings (commit);

CREATE TRIGGER guard_changes BEFORE UPDATE OR DELETE OR TRUNCATE ON readings EXECUTE FUNCTION refuse_change();

-- A store with no row here was derived by the first version of the rules.
CREATE TABLE derivations (
  rules_version integer PRIMARY KEY,
  last_source uuid,
  complete boolean NOT NULL
);
