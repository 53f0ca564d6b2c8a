import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { AssertionOutcome, CheckFragment, UsedFragment, WriteMode } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { Badge, count, type Tone, words } from '../ui/marks.js';
import { NodeLink } from '../ui/nodes.js';
import { Card } from '../ui/Page.js';
import { Table } from '../ui/Table.js';
import { nodeParams, useHref } from '../url/params.js';
import { amount, hasFailed, resultOf } from './parts.js';

graphql(`
  fragment Used on RunDataset {
    namespace
    name
    dataVersion
    rowCount
    bytes
    writeMode
    metrics {
      rowCount
      columns {
        column
        nullCount
        distinctCount
        min
        max
        sum
      }
    }
  }
`);

const TONES: Record<AssertionOutcome, Tone> = {
  PASSED: 'good',
  FAILED: 'bad',
  SKIPPED: 'plain',
  ERROR: 'warn',
};
const MODES: Record<WriteMode, string> = {
  REPLACE: 'Replaces',
  APPEND: 'Appends to',
  CHANGE: 'Changes',
  UNSTATED: 'Writes',
};
const MEASURES = {
  nullCount: 'Nulls',
  distinctCount: 'Distinct',
  min: 'Least',
  max: 'Greatest',
  sum: 'Sum',
} as const;

const asDataset = ({ namespace, name }: { namespace: string; name: string }) =>
  ({ kind: 'DATASET', namespace, name }) as const;

export function ChecksCard({ checks }: { readonly checks: readonly CheckFragment[] }): ReactNode {
  if (checks.length === 0) return null;
  const unmade = checks.filter(({ outcome }) => outcome === 'ERROR' || outcome === 'SKIPPED').length;
  return (
    <Card
      title="Quality checks"
      lead={`${checks.filter(hasFailed).length} of ${checks.length} failed${unmade > 0 ? `, and ${unmade} did not run` : ''}`}
    >
      <Table
        label="Quality checks"
        rows={checks.toSorted((a, b) => Number(hasFailed(b)) - Number(hasFailed(a)))}
        columns={[
          {
            title: 'Outcome',
            cell: ({ outcome }) => (
              <Badge tone={TONES[outcome]}>{outcome === 'ERROR' ? 'Could not run' : words(outcome)}</Badge>
            ),
            nowrap: true,
          },
          {
            title: 'Check',
            cell: ({ name, description }) => (
              <>
                {name}
                <small className="under">{description}</small>
              </>
            ),
          },
          { title: 'On', cell: ({ dataset, column }) => <On {...{ dataset, column }} /> },
          {
            title: 'Result',
            cell: (check) => (
              <>
                {resultOf(check)}
                {check.severity && <small className="under">severity {check.severity}</small>}
              </>
            ),
          },
        ]}
        cells={({ outcome, name, dataset, column, expected, actual, severity }) => ({
          ...{ Outcome: words(outcome), Check: name, Namespace: dataset?.namespace, Dataset: dataset?.name },
          ...{ Column: column, Expected: expected, Found: actual, Severity: severity },
        })}
      />
    </Card>
  );
}

/** A check may name a column that the lineage does not know, so only its dataset is a link. */
function On({ dataset, column }: Pick<CheckFragment, 'dataset' | 'column'>): ReactNode {
  return (
    dataset && (
      <>
        <NodeLink node={asDataset(dataset)} />
        {column && ` › ${column}`}
      </>
    )
  );
}

export function DataCard({
  inputs,
  outputs,
}: Readonly<Record<'inputs' | 'outputs', readonly UsedFragment[]>>): ReactNode {
  const href = useHref();
  const rows = [...inputs, ...outputs];
  const verbOf = ({ writeMode }: UsedFragment): string => (writeMode ? MODES[writeMode] : 'Reads');
  if (rows.length === 0) return null;
  return (
    <Card title="Data">
      <Table
        label="Datasets of the run"
        rows={rows}
        columns={[
          { title: 'Use', cell: verbOf, nowrap: true },
          { title: 'Dataset', cell: (used) => <NodeLink node={asDataset(used)} withNamespace /> },
          {
            title: 'Data version',
            cell: ({ dataVersion, ...used }) =>
              dataVersion && (
                <Link
                  href={href('/fallout', { ...nodeParams(asDataset(used)), dataVersion })}
                  title="What this version reached"
                >
                  {dataVersion}
                </Link>
              ),
          },
          { title: 'Rows', cell: ({ rowCount }) => amount(rowCount), nowrap: true },
          { title: 'Bytes', cell: ({ bytes }) => amount(bytes), nowrap: true },
        ]}
        cells={(used) => ({
          ...{ Use: verbOf(used), Namespace: used.namespace, Dataset: used.name },
          ...{ 'Data version': used.dataVersion, Rows: used.rowCount, Bytes: used.bytes },
        })}
      />
    </Card>
  );
}

export function MetricsCard({ datasets }: { readonly datasets: readonly UsedFragment[] }): ReactNode {
  const keys = Object.keys(MEASURES) as (keyof typeof MEASURES)[];
  return datasets.map(
    ({ name, metrics }, index) =>
      metrics && (
        <Card
          key={index}
          title={`Measured in ${name}`}
          lead={metrics.rowCount != null && count(metrics.rowCount, 'row')}
        >
          {metrics.columns.length > 0 && (
            <Table
              label="Column metrics"
              rows={metrics.columns}
              columns={[
                { title: 'Column', cell: ({ column }) => column },
                ...keys.map((key) => ({
                  title: MEASURES[key],
                  cell: (one: (typeof metrics.columns)[number]) => amount(one[key]),
                  nowrap: true,
                })),
              ]}
              cells={(one) => ({
                Dataset: name,
                Column: one.column,
                ...Object.fromEntries(keys.map((key) => [MEASURES[key], one[key]])),
              })}
            />
          )}
        </Card>
      ),
  );
}
