ALTER TYPE commit_kind ADD VALUE 'FILING';

-- Most commits hold repeated runs and change no claim.
CREATE INDEX commits_with_claims ON commits (number) WHERE written_count + closed_count > 0;
