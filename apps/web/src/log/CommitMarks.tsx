import type { ReactNode } from 'react';
import type { LoggedFragment } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Badge } from '../ui/marks.js';

graphql(`
  fragment Logged on Commit {
    ...Record
    model
    correction
    eventCount
  }
`);

export function CommitMarks({
  commit: { kind, approver, bypassedReview, correction },
}: {
  readonly commit: LoggedFragment;
}): ReactNode {
  if (kind !== 'MODEL') return null;
  return (
    <span className="row tight">
      {approver ? (
        <Badge tone="good">Approved by {approver}</Badge>
      ) : (
        <Badge tone="warn">{bypassedReview ? 'Review bypassed' : 'Not reviewed'}</Badge>
      )}
      {correction && <Badge tone="warn">Correction</Badge>}
    </span>
  );
}
