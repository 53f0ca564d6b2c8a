import type { ReactNode } from 'react';
import { useGraphql } from '../api/hooks.js';
import type { TargetsQuery } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { useDates } from '../time/dates.js';
import { Empty, Loaded } from '../ui/Loaded.js';
import { Badge, type Tone, words } from '../ui/marks.js';
import { Card } from '../ui/Page.js';
import { Table } from '../ui/Table.js';

const TARGETS = graphql(`
  query Targets {
    alertTargets {
      name
      kind
      origin
      waiting
      failed
      lastError
      retryAt
      deliveredAt
    }
  }
`);

type Target = TargetsQuery['alertTargets'][number];

const KINDS: Partial<Record<Target['kind'], string>> = {
  PAGERDUTY: 'PagerDuty',
  EMAIL: 'E-mail',
  OPENLINEAGE: 'OpenLineage',
};
const kindOf = ({ kind }: Target): string => KINDS[kind] ?? words(kind);

function stateOf({ lastError, retryAt, waiting, deliveredAt }: Target): { label: string; tone: Tone } {
  if (lastError != null) return { label: retryAt == null ? 'Failing' : 'Retrying', tone: 'bad' };
  if (waiting > 0) return { label: 'Sending', tone: 'info' };
  return deliveredAt
    ? { label: 'Nothing waits', tone: 'good' }
    : { label: 'Nothing delivered yet', tone: 'plain' };
}

export function TargetsCard(): ReactNode {
  const dates = useDates();
  return (
    <Card title="Alert targets" lead="Only administrators see these.">
      <Loaded query={useGraphql(TARGETS, {})}>
        {({ alertTargets }) =>
          alertTargets.length === 0 ? (
            <Empty>
              There is no target, so nobody is told of a finding. Add one with <code>varve alerts set</code>.
            </Empty>
          ) : (
            <Table
              label="Alert targets"
              rows={alertTargets}
              columns={[
                {
                  title: 'Target',
                  cell: (target) => (
                    <>
                      {target.name}
                      <small className="under">
                        {kindOf(target)} · {target.origin}
                      </small>
                    </>
                  ),
                },
                {
                  title: 'State',
                  cell: (target) => (
                    <>
                      <Badge tone={stateOf(target).tone}>{stateOf(target).label}</Badge>
                      <small className="under">{target.lastError}</small>
                      {target.lastError && target.retryAt && (
                        <small>Next try {dates.minute(target.retryAt)}</small>
                      )}
                    </>
                  ),
                },
                { title: 'Waiting', cell: ({ waiting }) => waiting.toLocaleString('en-US'), nowrap: true },
                {
                  title: 'Lost in 30 days',
                  cell: ({ failed }) => (failed > 0 ? <Badge tone="bad">{failed}</Badge> : 0),
                  nowrap: true,
                },
                {
                  title: 'Last delivered',
                  cell: ({ deliveredAt }) => (deliveredAt ? dates.minute(deliveredAt) : 'Never'),
                  nowrap: true,
                },
              ]}
              cells={(target) => ({
                ...{
                  Target: target.name,
                  Kind: kindOf(target),
                  Origin: target.origin,
                  State: stateOf(target).label,
                },
                ...{ Error: target.lastError, Waiting: target.waiting, 'Lost in 30 days': target.failed },
                'Last delivered': target.deliveredAt && dates.isoMinute(target.deliveredAt),
              })}
            />
          )
        }
      </Loaded>
    </Card>
  );
}
