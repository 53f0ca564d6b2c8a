-- A change to who answers for a node can need the approval of several teams.
ALTER TABLE proposals ADD COLUMN approvers integer[] NOT NULL DEFAULT '{}';
