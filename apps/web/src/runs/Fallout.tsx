import type { ReactNode } from 'react';
import { useGraphql } from '../api/hooks.js';
import type { FalloutLimit, ReachQuery, ReachQueryVariables } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Empty, Loaded } from '../ui/Loaded.js';
import { Card } from '../ui/Page.js';
import { useAt, useQueryString } from '../url/params.js';
import { FilingsAtRisk, Readers, RebuildOrder, Spells } from './FalloutTables.js';

const REACH = graphql(`
  query Reach(
    $of: NodeRef!
    $runId: String
    $beganAt: Instant
    $dataVersion: String
    $heldAt: Instant
    $failedBy: Instant
    $cautious: Boolean
    $at: At
  ) {
    fallout(
      of: $of
      runId: $runId
      beganAt: $beganAt
      dataVersion: $dataVersion
      heldAt: $heldAt
      failedBy: $failedBy
      cautious: $cautious
      at: $at
    ) {
      limits
      assumptions
      verdict
      doubts
      cautious
      spells {
        dataset {
          ...Place
        }
        dataVersion
        from
        to
        certainty
        ending
      }
      steps {
        job {
          ...Place
        }
        run {
          ...RunName
        }
        certainty
        readings {
          input {
            ...Place
          }
          reason
        }
        outputs {
          ...Place
        }
      }
      filings {
        filing {
          id
          periodFrom
          periodTo
          producedFrom
          producedAt
          report {
            name
          }
        }
        certainty
        reason
      }
      rebuild {
        stage
        job {
          ...Place
        }
        runs {
          ...RunName
        }
        outputs {
          ...Place
        }
        inCycleWith {
          name
        }
      }
    }
  }
`);

const LIMITS: Record<FalloutLimit, string> = {
  RUNS_OF_A_JOB: 'more than 100 runs of one job read it',
  STEPS: 'it has more than 2,000 steps',
  EVENTS: 'there are more events than one answer reads',
};

interface Props {
  readonly source: Omit<ReachQueryVariables, 'at' | 'cautious'>;
  /** Otherwise the page only supposes it. */
  readonly isKnownBad: boolean;
}

export function Fallout({ source, isKnownBad }: Props): ReactNode {
  const [search, change] = useQueryString();
  const asked = search.has('cautious') ? search.get('cautious') !== 'no' : null;
  const query = useGraphql(REACH, { ...source, cautious: asked, at: useAt() });
  const cautious = asked ?? query.data?.fallout.cautious ?? true;
  return (
    <Card
      title="What it reached"
      lead={`${isKnownBad ? '' : 'Supposing that this data were bad. '}Certain rests on data versions and dated files, likely on the times of runs; possible cannot be ruled out.`}
      actions={
        <label className="row tight" title="Bad data stays until a run shows that it replaced it">
          <input
            type="checkbox"
            checked={cautious}
            onChange={() => change({ cautious: cautious ? 'no' : 'yes' }, { replace: true })}
          />
          Cautious
        </label>
      }
    >
      <Loaded query={query}>{({ fallout }) => <Answer fallout={fallout} />}</Loaded>
    </Card>
  );
}

type Steps = ReachQuery['fallout']['steps'];

/** Data that nothing replaces may have been read by every run since, and those would bury the other jobs. */
function withRepeatsLast(steps: Steps): Steps {
  const seen = new Set<string | undefined>();
  const repeats = new Set<Steps[number]>();
  for (const step of steps) {
    if (step.run && step.certainty === 'POSSIBLE' && seen.has(step.job?.id)) repeats.add(step);
    seen.add(step.job?.id);
  }
  return [...steps.filter((step) => !repeats.has(step)), ...repeats];
}

function Answer({
  fallout: { limits, assumptions, verdict, doubts, spells, steps, filings, rebuild },
}: ReachQuery): ReactNode {
  const incomplete =
    limits.length > 0 ? `This is not all: ${limits.map((limit) => LIMITS[limit]).join(', and ')}.` : null;
  const notes = { Incomplete: incomplete, 'Assumed or left out': doubts.join('\n') || null };
  // The notice on limits and the list of assumptions say the rest.
  const unsaid = doubts.slice(incomplete ? 1 : 0).filter((one) => !assumptions.includes(one));
  if (spells.length === 0) return <Empty>It is not known to have written any data. {doubts.join(' ')}</Empty>;
  return (
    <>
      {incomplete && (
        <p className="notice warn" role="status">
          {incomplete} An earlier “True on” makes the answer shorter.
        </p>
      )}
      <h3>Filings at risk</h3>
      {filings.length > 0 ? (
        <FilingsAtRisk rows={filings} notes={notes} />
      ) : verdict === 'CANNOT_TELL' ? (
        <div className="notice warn">
          <div>
            <strong>Cannot tell.</strong> None was found, but there may be some. {doubts.join(' ')}
          </div>
        </div>
      ) : (
        <p className="muted">None is at risk.</p>
      )}
      {filings.length > 0 && unsaid.length > 0 && <p className="notice warn">{unsaid.join(' ')}</p>}
      <h3>Read by</h3>
      {steps.length > 0 ? (
        <Readers rows={withRepeatsLast(steps)} notes={notes} />
      ) : (
        <p className="muted">Nothing is known to have read it.</p>
      )}
      <h3>Where it went</h3>
      <Spells rows={spells} notes={notes} />
      {rebuild.length > 0 && (
        <>
          <h3>Rebuild in this order</h3>
          <RebuildOrder rows={rebuild} notes={notes} />
        </>
      )}
      {assumptions.length > 0 && (
        <div className="notice info">
          <div>
            <h3>What this assumes</h3>
            <ul className="points">
              {assumptions.map((text) => (
                <li key={text}>{text}</li>
              ))}
            </ul>
          </div>
        </div>
      )}
    </>
  );
}
