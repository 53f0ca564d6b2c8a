CREATE TYPE proposal_state AS ENUM ('OPEN', 'MERGED', 'REJECTED', 'WITHDRAWN');

CREATE TABLE proposals (
  id integer PRIMARY KEY,
  revision integer NOT NULL,
  base bigint NOT NULL,
  created_at bigint NOT NULL,
  updated_at bigint NOT NULL,
  merged_commit bigint,
  state proposal_state NOT NULL,
  author integer NOT NULL REFERENCES principals,
  submitter integer NOT NULL REFERENCES principals,
  decider integer REFERENCES principals,
  change_count integer NOT NULL,
  submitters integer[] NOT NULL,
  model text COLLATE "C" NOT NULL,
  digest bytea NOT NULL,
  salt bytea,
  reason text,
  decision text,
  content text
);
CREATE UNIQUE INDEX proposals_open ON proposals (author, model) WHERE state = 'OPEN';
CREATE INDEX proposals_by_state ON proposals (state, id);
