import type { ReactNode } from 'react';
import { retryFailed, useGraphql } from '../api/hooks.js';
import type { At } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { Problem } from '../ui/Loaded.js';
import { words } from '../ui/marks.js';

const STANDING = graphql(`
  query NodeStanding($id: ID!, $at: At) {
    nodeHealth(ids: [$id], at: $at) {
      status
      problems {
        message
      }
      doubts
      dueAt
      expectation
    }
  }
`);

/** Whether a job or dataset is failing or late, and when it is next due. Nothing where nothing is expected of it. */
export function NodeStanding({ id, at }: { readonly id: string; readonly at: At }): ReactNode {
  const dates = useDates();
  const { data, error } = useGraphql(STANDING, { id, at });
  const [health] = data?.nodeHealth ?? [];
  if (!health || (health.status === 'UNKNOWN' && health.doubts.length === 0))
    return <Problem error={error} retry={retryFailed} />;
  const { status, problems, doubts, dueAt, expectation } = health;
  return (
    <div
      className={`notice ${problems.length > 0 ? 'bad' : status === 'OK' ? 'good' : doubts.length > 0 ? 'warn' : ''}`}
    >
      <div>
        <strong>
          {status === 'OK' ? 'In order' : status === 'UNKNOWN' ? 'Cannot tell' : words(status)}.
        </strong>{' '}
        {[...problems.map(({ message }) => message), ...doubts].join(' ')}
        {status === 'OK' &&
          dueAt &&
          `Late after ${dates.minute(dueAt)}${expectation ? ` (${expectation})` : ''}.`}
      </div>
    </div>
  );
}
