import type { ReactNode } from 'react';
import { useGraphql } from '../../api/hooks.js';
import type { At, NodeRef } from '../../generated/graphql.js';
import { graphql } from '../../generated/index.js';
import { useDates } from '../../time/dates.js';
import { Loaded } from '../../ui/Loaded.js';
import { words } from '../../ui/marks.js';
import { titleOf } from '../../ui/nodes.js';
import { Warning } from '../Status.js';
import { Section, Some } from './Panel.js';

const CALCULATIONS = graphql(`
  query TracedCalculations($of: NodeRef!, $at: At, $lookback: Int) {
    lineage(of: $of, direction: UPSTREAM, at: $at, lookback: $lookback) {
      truncated
      nodes {
        id
        name
        field
      }
      calculations {
        node
        kind
        field
        expression
        origin
        changedAt
        previous
        job {
          name
        }
      }
    }
  }
`);

const KINDS = { FIELD: '', FILTER: ', its rows', WHOLE: ', all of its logic' };

interface Props {
  readonly of: NodeRef;
  readonly at: At;
  readonly lookback: number;
}

/** The formulas behind a traced field, from the field back towards its origins. */
export function Calculations({ of, at, lookback }: Props): ReactNode {
  const dates = useDates();
  return (
    <Section title={`How ${of.field ?? of.name} is calculated`}>
      <Loaded query={useGraphql(CALCULATIONS, { of, at, lookback })}>
        {({ lineage: { truncated, nodes, calculations } }) => {
          const names = new Map(nodes.map(({ id, name }) => [id, name]));
          // Several traced fields of one dataset share what picks its rows.
          const distinct = new Map(
            calculations.map((one) => [JSON.stringify({ ...one, node: names.get(one.node) }), one]),
          );
          return (
            <>
              {truncated && <Warning>The trace is too large, so some calculations are missing.</Warning>}
              <Some items={[...distinct.values()]} none="No calculation is known on its trace.">
                {({ node, kind, field, expression, origin, changedAt, previous, job }) => (
                  <div className="calculation">
                    <strong>{titleOf({ name: names.get(node) ?? '', field })}</strong>
                    {KINDS[kind]}
                    <code>{expression}</code>
                    <small className="under">
                      By {job.name}. {words(origin)}
                      {changedAt && `. Since ${dates.day(changedAt)}`}
                      {previous !== null && ', and before that:'}
                    </small>
                    {previous !== null && <code className="muted">{previous}</code>}
                  </div>
                )}
              </Some>
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
