import { Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect, useLocation } from 'wouter';
import { usePages } from '../api/hooks.js';
import { type Bar, BarChart } from '../charts/BarChart.js';
import type { JobRunsQuery, NodeRef, RunState } from '../generated/graphql.js';
import { graphql } from '../generated/index.js';
import { NodeStanding } from '../health/NodeStanding.js';
import { useDates } from '../time/dates.js';
import { Badge, count } from '../ui/marks.js';
import { Card, Page } from '../ui/Page.js';
import { PagedTable } from '../ui/Table.js';
import { nodeParams, useAt, useHref, useNodeRef, useQueryString } from '../url/params.js';
import { amount, duration, hasFailed, RunLink, runParams, StateBadge, STATES } from './parts.js';

const RUNS = graphql(`
  query JobRuns(
    $of: NodeRef!
    $states: [RunState!]
    $from: NodeRef
    $to: NodeRef
    $at: At
    $first: Int! = 50
    $after: String
  ) {
    page: runs(of: $of, states: $states, from: $from, to: $to, at: $at, first: $first, after: $after) {
      nextCursor
      items {
        ...RunName
        job {
          id
        }
        seconds
        error {
          message
        }
        assertions {
          outcome
        }
        outputs {
          name
          rowCount
          dataVersion
        }
      }
    }
  }
`);

type Run = JobRunsQuery['page']['items'][number];

const FILTERS: Record<string, { label: string; states: RunState[] | null }> = {
  '': { label: 'All', states: null },
  failed: { label: 'Failed or aborted', states: ['FAIL', 'ABORT'] },
  running: { label: 'Running', states: ['RUNNING'] },
};
const CHARTED = 100;
const OUTPUTS_SHOWN = 3;

export default function RunsPage(): ReactNode {
  const [of, href] = [useNodeRef(), useHref()];
  return of ? <Runs of={{ ...of, kind: 'JOB', field: null }} /> : <Redirect href={href('/graph')} replace />;
}

function Runs({ of }: { readonly of: NodeRef }): ReactNode {
  const [search, change] = useQueryString();
  const [href, dates, at] = [useHref(), useDates(), useAt()];
  const filter = search.get('state') ?? '';
  const [from, to] = ['from', 'to'].map((end) => {
    const name = search.get(end);
    return name === null ? null : { name, namespace: search.get(`${end}Namespace`) };
  });
  const pages = usePages(RUNS, { of, at, from, to, states: FILTERS[filter]?.states });
  const [latest] = pages.data ?? [];
  return (
    <Page
      title={of.name}
      lead={`Run history${of.namespace ? ` · ${of.namespace}` : ''}`}
      actions={
        <Link className="button" href={href('/graph', nodeParams(of))}>
          <Workflow aria-hidden /> Lineage
        </Link>
      }
    >
      {latest && <NodeStanding id={latest.job.id} at={at} />}
      {(from ?? to) && (
        <div className="notice info">
          <p>
            Only runs {from && `from ${from.name}`} {to && `to ${to.name}`}
          </p>
          <Link href={href('/runs', nodeParams(of))}>All its runs</Link>
        </div>
      )}
      {pages.data && <Charts runs={pages.data.slice(0, CHARTED).toReversed()} />}
      <Card
        title="Runs"
        actions={Object.entries(FILTERS).map(([value, { label }]) => (
          <button
            key={value}
            type="button"
            className="button small"
            aria-pressed={value === filter}
            onClick={() => change({ state: value })}
          >
            {label}
          </button>
        ))}
      >
        <PagedTable
          label="Runs"
          pages={pages}
          empty={
            filter || from || to
              ? 'No run is like that.'
              : 'This job has sent no run by this moment. Scanned and modeled jobs send none.'
          }
          columns={[
            { title: 'Began', cell: (run) => <RunLink run={run} />, nowrap: true },
            { title: 'State', cell: ({ state }) => <StateBadge state={state} />, nowrap: true },
            { title: 'Took', cell: ({ seconds }) => seconds != null && duration(seconds), nowrap: true },
            { title: 'Outputs', cell: (run) => <Outputs run={run} /> },
            { title: 'Checks and errors', cell: (run) => <Remarks run={run} /> },
          ]}
          cells={(run) => ({
            Began: dates.isoMinute(run.beganAt),
            'Run id': run.runId,
            State: STATES[run.state].label,
            Seconds: run.seconds,
            Outputs: run.outputs.map(({ name }) => name).join('\n'),
            'Rows written': rowsOf(run),
            Checks: run.assertions.length,
            'Failed checks': run.assertions.filter(hasFailed).length,
            Error: run.error?.message,
          })}
        />
      </Card>
    </Page>
  );
}

function rowsOf({ outputs }: Run): number | null {
  const counts = outputs.flatMap(({ rowCount }) => rowCount ?? []);
  return counts.length > 0 ? counts.reduce((a, b) => a + b) : null;
}

function Outputs({ run: { outputs } }: { readonly run: Run }): ReactNode {
  return (
    <>
      {outputs.slice(0, OUTPUTS_SHOWN).map(({ name, rowCount, dataVersion }, index) => (
        <span key={index} className="under">
          <bdi>{name}</bdi>{' '}
          <small>
            {[rowCount != null && count(rowCount, 'row'), dataVersion && `version ${dataVersion}`]
              .filter(Boolean)
              .join(', ')}
          </small>
        </span>
      ))}
      {outputs.length > OUTPUTS_SHOWN && <small>and {outputs.length - OUTPUTS_SHOWN} more</small>}
    </>
  );
}

function Remarks({ run: { assertions, error } }: { readonly run: Run }): ReactNode {
  const failed = assertions.filter(hasFailed).length;
  const passed = assertions.filter(({ outcome }) => outcome === 'PASSED').length;
  const broken = assertions.filter(({ outcome }) => outcome === 'ERROR').length;
  const skipped = assertions.filter(({ outcome }) => outcome === 'SKIPPED').length;
  return (
    <>
      {failed > 0 ? (
        <Badge tone="bad">{`${failed} of ${count(assertions.length, 'check')} failed`}</Badge>
      ) : (
        passed > 0 && <small>{count(passed, 'check')} passed</small>
      )}
      {broken > 0 && <Badge tone="warn">{`${count(broken, 'check')} could not run`}</Badge>}
      {skipped > 0 && <small className="under">{count(skipped, 'check')} skipped</small>}
      {error && <span className="brief">{error.message}</span>}
    </>
  );
}

/** `runs` come oldest first. */
function Charts({ runs }: { readonly runs: readonly Run[] }): ReactNode {
  const [href, dates, [, navigate]] = [useHref(), useDates(), useLocation()];
  const measures = [
    { title: 'Time taken', valueOf: (run: Run) => run.seconds, format: duration },
    { title: 'Rows written', valueOf: rowsOf, format: amount },
  ].filter(({ valueOf }) => runs.length > 1 && runs.some((run) => valueOf(run) != null));
  const barOf = (run: Run, value: number | null | undefined, format: (value: number) => string): Bar => {
    const checkFailed = run.assertions.some(hasFailed);
    const state = STATES[run.state].label.toLowerCase() + (checkFailed ? ', a check failed' : '');
    return {
      value: value ?? 0,
      place: dates.minute(run.beganAt),
      text: `${dates.minute(run.beganAt)}: ${value == null ? 'not sent' : format(value)}, ${state}`,
      look: checkFailed || STATES[run.state].tone === 'bad' ? 'marked' : undefined,
      open: () => navigate(href('/run', runParams(run))),
    };
  };
  return (
    measures.length > 0 && (
      <div className="columns">
        {measures.map(({ title, valueOf, format }) => (
          <Card key={title} title={title} lead={`The latest ${count(runs.length, 'run')}`}>
            <BarChart
              label={`${title}, by run`}
              bars={runs.map((run) => barOf(run, valueOf(run), format))}
              format={format}
              keys={{ marked: 'Failed, or a check did' }}
            />
          </Card>
        ))}
      </div>
    )
  );
}
