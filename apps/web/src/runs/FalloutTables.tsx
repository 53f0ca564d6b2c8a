import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Certainty, PlaceFragment, ReachQuery, SpellEnding } from '../generated/graphql.js';
import { whenProduced } from '../reports/produced.js';
import { useDates } from '../time/dates.js';
import { Badge, count, type Tone, words } from '../ui/marks.js';
import { NodeLink } from '../ui/nodes.js';
import { Table } from '../ui/Table.js';
import type { Cells } from '../ui/Workbook.js';
import { useHref } from '../url/params.js';
import { RunLink, StateBadge } from './parts.js';

interface Props<List extends 'steps' | 'filings' | 'spells' | 'rebuild'> {
  readonly rows: ReachQuery['fallout'][List];
  readonly notes: Cells;
}

const TONES: Record<Certainty, Tone> = { CERTAIN: 'bad', LIKELY: 'warn', POSSIBLE: 'plain' };
const ENDINGS: Record<SpellEnding, string> = {
  REPLACED: 'replaced',
  WRITTEN_AGAIN: 'assumed: written again',
  CHECK_PASSED: 'assumed: its checks passed',
  NEW_VERSION: 'assumed: a new version came',
  INPUT_REPLACED: 'assumed: gone from its input',
};

const HOW_SURE = {
  title: 'How sure',
  cell: ({ certainty }: { certainty: Certainty }) => (
    <Badge tone={TONES[certainty]}>{words(certainty)}</Badge>
  ),
  nowrap: true,
};

const names = (nodes: readonly { name: string }[]): string => nodes.map(({ name }) => name).join(', ');

const links = (nodes: readonly PlaceFragment[]): ReactNode =>
  nodes.map((node) => (
    <span key={node.id} className="under">
      <NodeLink node={node} />
    </span>
  ));

export function FilingsAtRisk({ rows, notes }: Props<'filings'>): ReactNode {
  const [href, dates] = [useHref(), useDates()];
  return (
    <Table
      label="Filings at risk"
      {...{ rows, notes }}
      columns={[
        HOW_SURE,
        {
          title: 'Filing',
          cell: ({ filing }) => (
            <Link href={href(`/filings/${filing.id}`)}>
              {filing.report.name}
              <span className="under nowrap">{dates.period(filing.periodFrom, filing.periodTo)}</span>
            </Link>
          ),
        },
        { title: 'Produced', cell: ({ filing }) => whenProduced(filing, dates), nowrap: true },
        { title: 'Because', cell: ({ reason }) => reason },
      ]}
      cells={({ filing, certainty, reason }) => ({
        ...{ 'How sure': words(certainty), Filing: Number(filing.id), Report: filing.report.name },
        ...{
          Period: dates.period(filing.periodFrom, filing.periodTo),
          'Produced from': dates.isoMinute(filing.producedFrom),
          Produced: dates.isoMinute(filing.producedAt),
          Because: reason,
        },
      })}
    />
  );
}

export function Readers({ rows, notes }: Props<'steps'>): ReactNode {
  const dates = useDates();
  return (
    <Table
      label="Runs that read it"
      {...{ rows, notes }}
      columns={[
        HOW_SURE,
        {
          title: 'Job',
          cell: ({ job }) => (job ? <NodeLink node={job} /> : <span className="muted">None</span>),
        },
        {
          title: 'Run',
          cell: ({ run }) =>
            run ? (
              <>
                <RunLink run={run} /> {run.state !== 'COMPLETE' && <StateBadge state={run.state} />}
              </>
            ) : (
              <span className="muted">No runs</span>
            ),
          nowrap: true,
        },
        {
          title: 'From, and why',
          cell: ({ readings }) =>
            readings.map(({ input, reason }) => (
              <div key={input.id}>
                <NodeLink node={input} />
                <small className="under">{reason}</small>
              </div>
            )),
        },
      ]}
      cells={({ certainty, job, run, readings, outputs }) => ({
        ...{ 'How sure': words(certainty), Namespace: job?.namespace, Job: job?.name },
        ...{ 'Run id': run?.runId, Began: run && dates.isoMinute(run.beganAt) },
        From: readings.map(({ input, reason }) => `${input.name}: ${reason}`).join('\n'),
        Into: names(outputs),
      })}
    />
  );
}

export function Spells({ rows, notes }: Props<'spells'>): ReactNode {
  const dates = useDates();
  return (
    <Table
      label="Datasets that held it"
      {...{ rows, notes }}
      columns={[
        HOW_SURE,
        {
          title: 'Dataset',
          cell: ({ dataset, dataVersion }) => (
            <>
              <NodeLink node={dataset} />{' '}
              {dataVersion && <small className="under">version {dataVersion}</small>}
            </>
          ),
        },
        { title: 'From, at the earliest', cell: ({ from }) => dates.minute(from), nowrap: true },
        {
          title: 'Until',
          cell: ({ to, ending }) =>
            to && ending ? (
              <>
                {dates.minute(to)}
                <small className="under">{ENDINGS[ending]}</small>
              </>
            ) : (
              <Badge tone="warn">Not yet replaced</Badge>
            ),
          nowrap: true,
        },
      ]}
      cells={({ certainty, dataset, dataVersion, from, to, ending }) => ({
        ...{
          'How sure': words(certainty),
          Namespace: dataset.namespace,
          Dataset: dataset.name,
          'Data version': dataVersion,
        },
        ...{
          From: dates.isoMinute(from),
          Until: to && dates.isoMinute(to),
          Ending: ending && ENDINGS[ending],
        },
      })}
    />
  );
}

export function RebuildOrder({ rows, notes }: Props<'rebuild'>): ReactNode {
  return (
    <Table
      label="Order of rebuilding"
      {...{ rows, notes }}
      columns={[
        { title: 'Stage', cell: ({ stage }) => stage, nowrap: true },
        {
          title: 'Job',
          cell: ({ job, inCycleWith }) => (
            <>
              <NodeLink node={job} />
              {inCycleWith.length > 0 && (
                <small className="under">in a cycle with {names(inCycleWith)}</small>
              )}
            </>
          ),
        },
        { title: 'Rebuilds', cell: ({ outputs }) => links(outputs) },
        {
          title: 'Repeat',
          cell: ({ runs: [first, ...later] }) =>
            first ? (
              <>
                <RunLink run={first} />
                {later.length > 0 && <small className="under">and {count(later.length, 'later run')}</small>}
              </>
            ) : (
              <span className="muted">No runs</span>
            ),
          nowrap: true,
        },
      ]}
      cells={({ stage, job, outputs, runs, inCycleWith }) => ({
        ...{ Stage: stage, Namespace: job.namespace, Job: job.name, Rebuilds: names(outputs) },
        ...{ 'Run ids': runs.map(({ runId }) => runId).join('\n'), 'In a cycle with': names(inCycleWith) },
      })}
    />
  );
}
