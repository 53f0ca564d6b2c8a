-- Claims say from when to when a key holds. Only the administrator's first key has none.
DELETE FROM api_keys WHERE revoked_at IS NOT NULL;
ALTER TABLE api_keys
  DROP revoked_at,
  ALTER created_at TYPE bigint USING (extract(epoch FROM created_at) * 1000000)::bigint,
  ADD founding boolean NOT NULL DEFAULT true;
ALTER TABLE api_keys ALTER founding DROP DEFAULT;

CREATE INDEX principals_by_subject ON principals ((encode(substring(digest FOR 16), 'hex')::uuid));
CREATE INDEX commits_by_kind ON commits (kind, number) WHERE kind <> 'INTAKE';

ALTER TABLE rejects ADD namespaces text;
