import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Cause, ChangeFragment, FilingState, RecordFragment } from '../generated/graphql.js';
import { useDates } from '../time/dates.js';
import { Badge, type Tone, words } from './marks.js';
import { NodeLink } from './nodes.js';

function reviewOf({ kind, approver, earlierApprovers, bypassedReview }: RecordFragment): string {
  if (kind !== 'MODEL') return '';
  return approver
    ? `, approved by ${[...earlierApprovers, approver].join(' and ')}`
    : bypassedReview
      ? ', who bypassed review'
      : ', not reviewed';
}

/** Who recorded something, and who approved that. */
export function RecordedBy({
  commit,
  by,
}: {
  readonly commit: RecordFragment | null | undefined;
  /** Who is named in the place of its author. */
  readonly by?: string;
}): ReactNode {
  const dates = useDates();
  if (!commit) return <small>Only proposed</small>;
  return (
    <small>
      <Link href={`/log/${commit.number}`}>Commit {commit.number}</Link> of {dates.day(commit.at)} by{' '}
      {by ?? commit.author}
      {reviewOf(commit)}
    </small>
  );
}

const STATES: Record<FilingState, Tone> = {
  AS_FILED: 'good',
  RESTATED: 'bad',
  CANNOT_TELL: 'warn',
  IMMATERIAL: 'info',
  REFILED: 'plain',
  VOID: 'plain',
};

export function FilingBadges({
  filing,
}: {
  readonly filing: { state: FilingState; reconstructed: boolean };
}): ReactNode {
  return (
    <span className="row tight">
      <Badge tone={STATES[filing.state]}>{words(filing.state)}</Badge>
      {filing.reconstructed && <Badge tone="warn">Reconstructed</Badge>}
    </span>
  );
}

const SIGNS = { ADDED: '+', REMOVED: '−', CHANGED: '~' };
const CAUSES: Record<Cause, string> = {
  WORLD: 'World changed',
  CORRECTION: 'Record corrected',
  UPGRADE: 'Varve upgraded',
  BOTH: 'Corrected, and changed',
  UPGRADE_AND_WORLD: 'Upgraded, and changed',
};

export function Differences({
  differences,
}: {
  readonly differences: readonly (ChangeFragment & { cause?: Cause })[];
}): ReactNode {
  return (
    <ul className="differences">
      {differences.map(({ change, category, node, before, after, cause }, index) => (
        <li key={index} className={change.toLowerCase()}>
          <span className="sign" role="img" aria-label={words(change)}>
            {SIGNS[change]}
          </span>
          <div>
            <span className="category">{words(category)}</span> {node && <NodeLink node={node} />}{' '}
            {after ?? before}
            {change === 'CHANGED' && <small className="under">was {before}</small>}
            {cause && (
              <>
                {' '}
                <Badge tone={cause === 'WORLD' ? 'plain' : 'warn'}>{CAUSES[cause]}</Badge>
              </>
            )}
          </div>
        </li>
      ))}
    </ul>
  );
}
