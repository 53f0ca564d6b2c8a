import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { allPages } from '../api/pages.js';
import type { At } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { Empty, Loaded } from '../ui/Loaded.js';
import { Card } from '../ui/Page.js';
import { Differences } from '../ui/records.js';

const RESTATED = graphql(`
  query RestatedByProposal($at: At!, $after: String) {
    page: filings(at: $at, waiting: true, first: 10, after: $after) {
      nextCursor
      items {
        id
        periodFrom
        periodTo
        cannotTell
        report {
          name
        }
        restatements {
          commit {
            number
          }
          differences {
            ...Change
          }
        }
      }
    }
  }
`);

/** `at` has the proposal laid over it, or is the commit that merged it. */
export function Restated({ at, digest }: { readonly at: At; readonly digest: string }): ReactNode {
  const dates = useDates();
  const isMerged = at.proposal == null;
  const restated = useQuery({
    queryKey: ['restated', at, digest],
    queryFn: async ({ signal }) =>
      (await allPages(RESTATED, { at }, signal)).flatMap(({ restatements, ...filing }) => {
        const own = restatements.find(({ commit }) => (isMerged ? commit?.number === at.commit : !commit));
        return own || filing.cannotTell ? { ...filing, differences: own?.differences ?? [] } : [];
      }),
  });
  return (
    <Card title={isMerged ? 'Filings that it restated' : 'Filings that it would restate'}>
      <Loaded query={restated}>
        {(filings) =>
          filings.length === 0 ? (
            <Empty>None. What fed each filed report {isMerged ? 'stayed' : 'stays'} as it was.</Empty>
          ) : (
            <ul className="list">
              {filings.map(({ id, report, periodFrom, periodTo, differences, cannotTell }) => (
                <li key={id} className="stack">
                  <Link href={`/filings/${id}`}>
                    {report.name}, {dates.period(periodFrom, periodTo)}
                  </Link>
                  {cannotTell && (
                    <p className="notice warn">Varve cannot tell all that changes. {cannotTell}</p>
                  )}
                  {differences.length > 0 && <Differences differences={differences} />}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
    </Card>
  );
}
