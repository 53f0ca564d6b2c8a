-- A message that its receiver fails on waits by itself, so that it holds up no other.

ALTER TABLE outbox
  ADD COLUMN retry_at bigint NOT NULL DEFAULT 0,
  ADD COLUMN times_set_aside integer NOT NULL DEFAULT 0,
  ADD COLUMN settled_for text[] NOT NULL DEFAULT '{}';
