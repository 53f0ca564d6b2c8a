import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useGraphql } from '../api/hooks.js';
import type { ReportsQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { Loaded } from '../ui/Loaded.js';
import { Badge, count, Meter } from '../ui/marks.js';
import { FilingBadges } from '../ui/records.js';
import { nodeParams, useAt, useHref } from '../url/params.js';

const STANDING = graphql(`
  query ReportStanding($of: NodeRef!, $at: At) {
    coverage(of: $of, at: $at) {
      ...Measures
      findings {
        kind
      }
    }
    last: filings(of: $of, at: $at, first: 1) {
      items {
        id
        periodFrom
        periodTo
        filedAt
        state
        reconstructed
      }
    }
    restated: filings(of: $of, at: $at, state: RESTATED, first: 1) {
      total
    }
    unsure: filings(of: $of, at: $at, state: CANNOT_TELL, first: 1) {
      total
    }
  }
`);

export function ReportCard({
  report,
}: {
  readonly report: ReportsQuery['page']['items'][number];
}): ReactNode {
  const { kind, namespace, name } = report;
  const standing = useGraphql(STANDING, { of: { kind, namespace, name }, at: useAt() });
  const [href, dates] = [useHref(), useDates()];
  const owners = report.owners.filter(({ role }) => role === 'owner').map(({ party }) => party.name);
  return (
    <article className="card">
      <header className="card-head">
        <div>
          <h2>
            <Link href={href('/report', nodeParams(report))}>{name}</Link>
          </h2>
          <small>
            {owners.join(', ') || 'No owner'} · {namespace}
          </small>
        </div>
        <Link
          className="button small"
          href={href('/graph', nodeParams(report))}
          aria-label={`Lineage of ${name}`}
        >
          <Workflow aria-hidden /> Lineage
        </Link>
      </header>
      <Loaded query={standing}>
        {({
          coverage,
          last: {
            items: [last],
          },
          restated,
          unsure,
        }) => (
          <>
            <div className="meters">
              <Meter label="Traced" share={coverage.traced} />
              <Meter label="Owned" share={coverage.owned} />
              <Meter label="Defined" share={coverage.defined} />
              <Meter label="Attested" share={coverage.attested} />
            </div>
            <footer className="card-head">
              {last ? (
                <span className="row">
                  <span>
                    Last filed on {dates.day(last.filedAt)}, for{' '}
                    <Link href={href(`/filings/${last.id}`)}>
                      {dates.period(last.periodFrom, last.periodTo)}
                    </Link>
                  </span>
                  <FilingBadges filing={last} />
                </span>
              ) : (
                <span className="muted">No filing is on record.</span>
              )}
              <span className="row tight">
                {restated.total > 0 && <Badge tone="bad">{count(restated.total, 'filing')} restated</Badge>}
                {unsure.total > 0 && (
                  <Badge tone="warn">{count(unsure.total, 'filing')} may be restated</Badge>
                )}
                <Badge tone={coverage.findings.length > 0 ? 'warn' : 'good'}>
                  {count(coverage.findings.length, 'finding')}
                </Badge>
              </span>
            </footer>
          </>
        )}
      </Loaded>
    </article>
  );
}
