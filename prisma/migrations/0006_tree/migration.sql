CREATE TABLE subtrees (
  last_commit bigint NOT NULL,
  width bigint NOT NULL,
  hash bytea NOT NULL,
  PRIMARY KEY (last_commit, width)
);
