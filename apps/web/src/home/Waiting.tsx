import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGraphql } from '../api/hooks.js';
import type { WaitingQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useSession } from '../session/session.js';
import { useDates } from '../time/dates.js';
import { Empty, Loaded } from '../ui/Loaded.js';
import { Card } from '../ui/Page.js';
import { nodeParams, TODAY, useHref } from '../url/params.js';

const WAITING = graphql(`
  query Waiting {
    toReview: proposals(waitsForMe: true, first: 20) {
      nextCursor
      items {
        id
        reason
        author
      }
    }
    myReports: reports(mine: true, first: 50) {
      nextCursor
      items {
        ...Place
        attestation {
          current
          overdue
          cannotTell
        }
      }
    }
    myFilings: filings(mine: true, waiting: true, first: 20) {
      nextCursor
      items {
        id
        periodFrom
        periodTo
        reconstructed
        state
        report {
          name
        }
      }
    }
  }
`);

interface Task {
  readonly href: string;
  readonly title: string;
  readonly why: string;
}

function Tasks({ toReview, myReports, myFilings }: WaitingQuery): ReactNode {
  const [href, dates] = [useHref(), useDates()];
  const tasks: Task[] = [
    ...toReview.items.map(({ id, reason, author }) => ({
      href: `/review/${id}`,
      title: `Review proposal ${id}`,
      why: `${author}: ${reason}`,
    })),
    ...myFilings.items.map(({ id, report, periodFrom, periodTo, reconstructed, state }) => ({
      href: `/filings/${id}`,
      title: `Resolve a restatement of ${report.name}`,
      why: `A later commit ${state === 'CANNOT_TELL' ? 'may have ' : ''}changed what fed the ${reconstructed ? 'reconstructed ' : ''}filing for ${dates.period(periodFrom, periodTo)}.`,
    })),
    ...myReports.items
      .filter(({ attestation }) => !attestation?.current)
      .map(({ attestation, ...report }) => ({
        href: href('/report', { ...TODAY, ...nodeParams(report) }),
        title: `Attest ${report.name}`,
        why: !attestation
          ? 'It has never been attested.'
          : attestation.overdue
            ? 'Its review is overdue.'
            : (attestation.cannotTell ?? 'Its upstream has changed since it was attested.'),
      })),
  ];
  const isCut = [toReview, myReports, myFilings].some(({ nextCursor }) => nextCursor);
  if (tasks.length === 0 && !isCut) return <Empty>Nothing waits for you.</Empty>;
  return (
    <ul className="list">
      {tasks.map(({ href: to, title, why }) => (
        <li key={to}>
          <Link href={to}>{title}</Link>
          <small className="under">{why}</small>
        </li>
      ))}
      {isCut && <li className="muted">More may wait than is listed here.</li>}
    </ul>
  );
}

export function Waiting(): ReactNode {
  const waiting = useGraphql(WAITING, {});
  return (
    <Card title="Waiting for you" lead={<small>Today, as {useSession().me.name}</small>}>
      <Loaded query={waiting}>{(data) => <Tasks {...data} />}</Loaded>
    </Card>
  );
}
