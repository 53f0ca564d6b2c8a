ALTER TYPE commit_kind ADD VALUE 'ERASURE';
ALTER TYPE commit_kind ADD VALUE 'EXPIRY';

CREATE TYPE erased_kind AS ENUM ('TEXT', 'EVENT', 'REASON', 'PRINCIPAL', 'PROPOSAL', 'REJECT');

CREATE TABLE erasures (
  commit bigint NOT NULL,
  target bigint NOT NULL,
  kind erased_kind NOT NULL,
  part integer NOT NULL,
  marker text,
  PRIMARY KEY (kind, target, part)
);
CREATE INDEX erasures_by_commit ON erasures (commit, kind, target, part);

ALTER TABLE contents DROP erased_digest, ADD seals text[] NOT NULL DEFAULT '{}', ALTER fingerprint SET NOT NULL;

-- An erased body can no longer be the dictionary of others.
CREATE INDEX events_by_base ON events (base) WHERE base IS NOT NULL;

-- A commit's digest covers the names that it made known.
ALTER TABLE spellings ADD first_commit bigint NOT NULL DEFAULT 0;
ALTER TABLE spellings ALTER first_commit DROP DEFAULT;
CREATE INDEX nodes_by_commit ON nodes (first_commit);
CREATE INDEX fields_by_commit ON fields (first_commit);
CREATE INDEX spellings_by_commit ON spellings (first_commit);
