import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGraphql } from '../api/hooks.js';
import type { At, NodeRef, TroubleKind, WhyQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { Loaded } from '../ui/Loaded.js';
import { Badge, count } from '../ui/marks.js';
import { NodeLink } from '../ui/nodes.js';
import { Card } from '../ui/Page.js';
import { Some } from '../ui/Some.js';
import { nodeParams, useHref } from '../url/params.js';
import { resultOf, RunLink } from './parts.js';

const WHY = graphql(`
  query Why($of: NodeRef!, $at: At, $lookback: Int!) {
    diagnosis(of: $of, at: $at, lookback: $lookback) {
      truncated
      jobsWithRuns
      jobsWithoutRuns {
        ...Place
      }
      troubles {
        kind
        node {
          ...Place
        }
        since
        message
        run {
          ...RunName
        }
        assertions {
          ...Check
        }
      }
    }
  }
`);

const KINDS: Record<TroubleKind, string> = {
  RUN_FAILED: 'Run failed',
  CHECK_FAILED: 'Check failed',
  OVERDUE: 'Overdue',
  DORMANT: 'Dormant',
  STALE: 'Stale',
  DEADLINE_MISSED: 'Deadline missed',
};
const NAMED = 5;

export function DiagnosisCard({
  of,
  at,
  lookback = 0,
  title,
}: {
  readonly of: NodeRef;
  readonly at: At;
  readonly lookback?: number;
  readonly title: string;
}): ReactNode {
  const query = useGraphql(WHY, { of, at, lookback });
  return (
    <Card
      title={title}
      lead={(query.data?.diagnosis.troubles.length ?? 0) > 1 && 'The farthest upstream comes first.'}
    >
      <Loaded query={query}>{({ diagnosis }) => <Answer diagnosis={diagnosis} />}</Loaded>
    </Card>
  );
}

function Answer({
  diagnosis: { troubles, truncated, jobsWithRuns, jobsWithoutRuns: silent },
}: WhyQuery): ReactNode {
  return (
    <>
      {truncated && <p className="notice warn">Only the nearest 2,000 datasets and jobs were looked at.</p>}
      {troubles.length === 0 ? (
        <p>Nothing is failing or late among {count(jobsWithRuns, 'job')} upstream with runs.</p>
      ) : (
        <Some items={troubles} first={5}>
          {(shown) => (
            <ul className="list">
              {shown.map((trouble, index) => (
                <Trouble key={index} {...trouble} />
              ))}
            </ul>
          )}
        </Some>
      )}
      {silent.length > 0 && (
        <small>
          No runs tell of {count(silent.length, 'job')}:{' '}
          {silent
            .slice(0, NAMED)
            .map(({ name }) => name)
            .join(', ')}
          {silent.length > NAMED && ' and others'}.
        </small>
      )}
    </>
  );
}

function Trouble({
  kind,
  node,
  since,
  message,
  run,
  assertions,
}: WhyQuery['diagnosis']['troubles'][number]): ReactNode {
  const [href, dates] = [useHref(), useDates()];
  return (
    <li>
      <div className="card-head">
        <span className="row">
          <Badge tone={run ? 'bad' : 'warn'}>{KINDS[kind]}</Badge>
          <NodeLink node={node} />
          <small>since {dates.minute(since)}</small>
        </span>
        {run ? (
          <RunLink run={run}>The run, and what it reached</RunLink>
        ) : (
          node.kind === 'JOB' && <Link href={href('/runs', nodeParams(node))}>Its runs</Link>
        )}
      </div>
      <p className="brief">{message}</p>
      {assertions.slice(0, NAMED).map((check, index) => (
        <small key={index} className="under">
          {check.name}
          {check.column && ` on ${check.column}`}
          {resultOf(check) && `: ${resultOf(check)}`}
        </small>
      ))}
    </li>
  );
}
